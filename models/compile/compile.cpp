#include "models/compile/compile.hpp"

#include "models/builder/rearrange.hpp"
#include "models/compile/plan_cache.hpp"
#include "models/compile/storage.hpp"
#include "models/planning/exchange_price.hpp"

namespace tilesim {
namespace {

constexpr const char* rearrange_phase = "rearrange";

class Compiler {
 public:
  /// Without a builder, it only plans.
  Compiler(const Workload& workload, const Machine& machine, Builder* builder)
      : m_workload(workload),
        m_graph(workload.graph),
        m_machine(machine),
        m_builder(builder),
        m_prices(machine),
        m_cache(workload, machine),
        m_storage(m_graph),
        m_tensors(m_graph.values.size()) {
    m_compiled.ops.resize(m_graph.ops.size());
  }

  Compiled run() && {
    for (Count i = 0; i < std::ssize(m_workload.sources); ++i) {
      if (const SharedLayout& layout = m_workload.sources[i].layout) {
        place_source(id_at<ValueId>(i), m_cache.canonical(layout));
      }
    }
    if (m_builder != nullptr && m_workload.steps > 1) {
      m_builder->repeat_steps(m_workload.steps, [&] { add_units(); });
    } else {
      add_units();
    }
    for (Count i = 0; i < std::ssize(m_workload.sources); ++i) {
      if (!m_tensors[i].layout) {
        place_source(id_at<ValueId>(i),
                     share(linear_layout(m_graph.values[i].type, m_machine.all_tiles())));
      }
      m_compiled.sources.push_back(m_tensors[i]);
    }
    for (const ValueId output : m_graph.outputs) {
      m_compiled.outputs.push_back(m_tensors[index(output)]);
    }
    return std::move(m_compiled);
  }

 private:
  void place_source(ValueId id, const SharedLayout& layout) {
    const Source& source = m_workload.sources[index(id)];
    Tensor& tensor = m_tensors[index(id)];
    tensor = {layout, source.type.element, {}};
    if (m_builder != nullptr) {
      tensor = m_builder->add_tensor(layout, tensor.type, m_builder->tensor_label(source.name));
      m_builder->mark_preloaded(tensor);
      if (source.weight) {
        m_builder->mark_kept(tensor);
      }
    }
  }

  void add_units() {
    for (Count i = 0; i < std::ssize(m_workload.order); ++i) {
      const Op& first = m_graph[m_workload.order[i].front()];
      blaming(first.origin, "ops." + first.name,
              [&] { add_unit(m_workload.order[i], id_at<OwnerId>(i)); });
    }
  }

  std::vector<Member> members_of(const Unit& unit) const {
    std::vector<Member> members;
    for (const OpId op : unit) {
      members.push_back({m_workload.operations[index(op)].get(), {}, {}});
      for (const ValueId input : m_graph[op].inputs) {
        members.back().inputs.push_back(m_tensors[index(input)].layout);
        members.back().expendable.push_back(m_storage.is_expendable(input));
      }
    }
    return members;
  }

  void add_unit(const Unit& unit, OwnerId owner) {
    const std::shared_ptr<CachedPlan> cached =
        m_cache.plan(*m_workload.kinds[index(unit.front())], members_of(unit));
    const UnitPlan& plan = *cached->plan;
    const Op& first = m_graph[unit.front()];
    if (m_builder != nullptr) {
      m_builder->charge_to(owner, first.group.empty() ? first.full_name() : first.group);
    }
    Estimate estimate;
    std::vector<MemberTensors> tensors;
    for (std::size_t i = 0; i < unit.size(); ++i) {
      const Op& op = m_graph[unit[i]];
      tensors.push_back({op.full_name(), {}});
      for (std::size_t input = 0; input < op.inputs.size(); ++input) {
        tensors.back().inputs.push_back(
            as_wanted(op.inputs[input], plan.members[i].inputs[input], op, estimate));
      }
    }
    estimate.cycles.add(plan.estimate.cycles);
    estimate.temp_bytes = std::max(estimate.temp_bytes, plan.estimate.temp_bytes);
    if (m_builder != nullptr) {
      lower(*cached, tensors);
    }
    for (std::size_t i = 0; i < unit.size(); ++i) {
      take_results(m_graph[unit[i]], plan.members[i], tensors[i]);
    }
    record(unit, owner, plan, estimate);
  }

  void lower(CachedPlan& cached, std::span<MemberTensors> tensors) {
    if (tensors.size() > 1) {
      cached.plan->lower(tensors, *m_builder);
      return;
    }
    tensors.front().results = m_builder->reuse(cached.recording, tensors.front().inputs, [&] {
      cached.plan->lower(tensors, *m_builder);
      return tensors.front().results;
    });
  }

  /// An input in the layout that a plan wants. It is a copy, if the plan would otherwise overwrite
  /// a value that is needed again.
  Tensor as_wanted(ValueId input, const WantedInput& wanted, const Op& op, Estimate& estimate) {
    if (!wanted.layout) {
      return {};
    }
    if (!m_tensors[index(input)].layout) {
      place_source(input, wanted.layout);
    }
    const Tensor& tensor = m_tensors[index(input)];
    if (tensor.layout == wanted.layout && (!wanted.overwritten || m_storage.is_expendable(input))) {
      return tensor;
    }
    estimate.cycles.mention(rearrange_phase);
    if (wanted.priced) {
      m_prices.add_rearrangement(estimate, rearrange_phase, *tensor.layout, *wanted.layout,
                                 tensor.type);
    }
    if (m_builder == nullptr) {
      return tensor;
    }
    const auto lower_copy = [&] {
      const LabelId label = wanted.overwritten ? m_builder->tensor_label(op.name)
                                               : m_builder->temporary_label("rearranged input");
      const Tensor copy = m_builder->add_tensor(wanted.layout, tensor.type, label);
      if (wanted.padded) {
        clear_padding(*m_builder, copy, rearrange_phase);
      }
      rearrange(*m_builder, tensor, copy, rearrange_phase);
      return std::vector{copy};
    };
    Recording& recording = m_cache.rearrangement(tensor.layout, wanted, tensor.type);
    return m_builder->reuse(recording, {&tensor, 1}, lower_copy).front();
  }

  void take_results(const Op& op, const MemberPlan& terms, MemberTensors& tensors) {
    tensors.results.resize(op.results.size());
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      Tensor& result = m_tensors[index(op.results[i])];
      result = std::move(tensors.results[i]);
      result.layout = terms.results[i];
      result.type = m_graph[op.results[i]].type.element;
    }
    m_storage.after(op);
    for (const ValueId input : op.inputs) {
      if (!m_storage.is_needed(input) && m_graph[input].producer) {
        m_tensors[index(input)] = {};
      }
    }
  }

  void record(const Unit& unit, OwnerId owner, const UnitPlan& plan, const Estimate& one_step) {
    Breakdown cycles;
    cycles.add(one_step.cycles, m_workload.steps);
    Count whole = 0;
    for (const MemberPlan& member : plan.members) {
      whole = checked_sum(whole, member.weight);
    }
    Count begin = 0;
    for (std::size_t i = 0; i < unit.size(); ++i) {
      const Count op = index(unit[i]);
      const Interval share{begin, begin + plan.members[i].weight};
      m_compiled.ops[op] = {
          .name = m_graph.ops[op].name,
          .family = m_graph.ops[op].family,
          .part = m_graph.ops[op].part,
          .origin = m_graph.ops[op].origin,
          .kind = m_workload.kinds[op],
          .flops = checked_product(m_workload.operations[op]->flops(), m_workload.steps),
          .compute_sets = plan.compute_sets,
          .estimate = {cycles.share(share.begin, share.end, whole), one_step.temp_bytes},
          .facts = plan.members[i].facts,
          .advice = plan.advice,
          .remedies = plan.remedies,
          .notes = plan.notes,
          .owner = owner,
          .share = share,
          .whole = whole};
      begin = share.end;
    }
  }

  const Workload& m_workload;
  const Graph& m_graph;
  const Machine& m_machine;
  Builder* m_builder;
  ExchangePrices m_prices;
  PlanCache m_cache;
  Storage m_storage;
  std::vector<Tensor> m_tensors;  ///< Per value. They have no variables while only planning.
  Compiled m_compiled;
};

}  // namespace

std::vector<PlannedOp> plan_ops(const Workload& workload, const Machine& machine) {
  return Compiler(workload, machine, nullptr).run().ops;
}

Compiled compile(const Workload& workload, const Machine& machine) {
  Builder builder(machine);
  Compiled compiled = Compiler(workload, machine, &builder).run();
  for (const Tensor& output : compiled.outputs) {
    builder.mark_kept(output);
  }
  compiled.program = std::move(builder).finish();
  return compiled;
}

}  // namespace tilesim
