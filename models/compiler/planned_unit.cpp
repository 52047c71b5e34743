#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/units.hpp"

namespace tilesim {
namespace {

class PlannedUnit {
 public:
  PlannedUnit(Site& site, const Unit& unit)
      : m_site(site), m_graph(site.graph), m_unit(unit), m_first(m_graph[unit.front()]) {}

  void add() {
    const std::shared_ptr<CachedPlan> cached = m_site.cache.plan(m_first, members());
    const UnitPlan& plan = *cached->plan;
    std::vector<MemberTensors> tensors;
    for (std::size_t i = 0; i < m_unit.size(); ++i) {
      const Op& op = m_graph[m_unit[i]];
      tensors.push_back({op.full_name(), {}});
      for (std::size_t input = 0; input < op.inputs.size(); ++input) {
        tensors.back().inputs.push_back(
            as_wanted(op.inputs[input], plan.members[i].inputs[input], op));
      }
    }
    m_estimate.cycles.add(plan.estimate.cycles);
    m_estimate.temp_bytes = std::max(m_estimate.temp_bytes, plan.estimate.temp_bytes);
    write([&](Builder& builder) { lower(*cached, tensors, builder); });
    for (std::size_t i = 0; i < m_unit.size(); ++i) {
      take_results(m_graph[m_unit[i]], plan.members[i], tensors[i]);
      m_site.compiled.tasks[index(m_unit[i])] = {.compute_sets = plan.compute_sets,
                                                 .estimate = m_estimate,
                                                 .facts = plan.members[i].facts,
                                                 .has_pinned_partition = plan.has_pinned_partition,
                                                 .remedies = plan.remedies,
                                                 .notes = plan.notes,
                                                 .share = {0, plan.members[i].weight}};
    }
  }

 private:
  void write(const Site::Writer& writer) {
    m_site.write(m_first.context.chip, m_site.tiles_of(TileGroup::Compute),
                 m_site.turns_of(m_first.lag), writer);
  }

  std::vector<Member> members() {
    std::vector<Member> members;
    for (const OpId id : m_unit) {
      const Op& op = m_graph[id];
      members.push_back({m_site.workload.schedule.definition_of(op).operation.get(), {}, {}});
      for (const ValueId input : op.inputs) {
        if (m_graph[input].is_carried && m_site.mapped(input)) {
          m_site.settled(input);
        }
        const bool is_spread_anew = m_graph[input].is_thin && !op.is_view;
        members.back().inputs.push_back(is_spread_anew ? nullptr : m_site[input].layout);
        members.back().expendable.push_back(m_site.storage.is_expendable(input));
      }
    }
    return members;
  }

  void lower(CachedPlan& cached, std::span<MemberTensors> tensors, Builder& builder) const {
    if (tensors.size() > 1) {
      cached.plan->lower(tensors, builder);
      return;
    }
    Recording& recording = cached.recordings[m_first.context.chip];
    tensors.front().results = builder.reuse(recording, tensors.front().inputs, [&] {
      cached.plan->lower(tensors, builder);
      return tensors.front().results;
    });
  }

  /// An input in the layout that a plan wants. It is a copy, if the plan would otherwise overwrite
  /// a value that is needed again.
  Tensor as_wanted(ValueId input, const WantedInput& wanted, const Op& op) {
    if (!wanted.layout) {
      return {};
    }
    Tensor tensor =
        m_site[input].layout ? m_site[input] : m_site.settled(input, m_site.cache.home_of(wanted));
    if (tensor.layout == wanted.layout &&
        (!wanted.overwritten || m_site.storage.is_expendable(input))) {
      return tensor;
    }
    const std::string phase(wanted.phase);
    m_estimate.cycles.mention(phase);
    if (wanted.priced) {
      m_site.prices.add_rearrangement(m_estimate, phase, *tensor.layout, *wanted.layout,
                                      tensor.type);
    }
    write([&](Builder& builder) { tensor = copied(tensor, wanted, op, builder); });
    return tensor;
  }

  Tensor copied(const Tensor& tensor, const WantedInput& wanted, const Op& op, Builder& builder) {
    const auto lower_copy = [&] {
      const LabelId label = wanted.overwritten ? builder.tensor_label(op.name)
                                               : builder.temporary_label("rearranged input");
      const Tensor copy = builder.add_tensor(wanted.layout, tensor.type, label);
      if (wanted.padded) {
        clear_padding(builder, copy, std::string(wanted.phase));
      }
      rearrange(builder, tensor, copy, std::string(wanted.phase));
      return std::vector{copy};
    };
    Recording& recording =
        m_site.cache.rearrangement(op.context.chip, tensor.layout, wanted, tensor.type);
    return builder.reuse(recording, {&tensor, 1}, lower_copy).front();
  }

  void take_results(const Op& op, const MemberPlan& terms, MemberTensors& tensors) {
    tensors.results.resize(op.results.size());
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      Tensor& result = m_site[op.results[i]];
      result = std::move(tensors.results[i]);
      result.layout = terms.results[i];
      result.type = m_graph[op.results[i]].type.element;
    }
    m_site.release_inputs(op);
  }

  Site& m_site;
  const Graph& m_graph;
  const Unit& m_unit;
  const Op& m_first;
  Estimate m_estimate;
};

}  // namespace

void add_planned_unit(Site& site, const Unit& unit) {
  PlannedUnit(site, unit).add();
}

}  // namespace tilesim
