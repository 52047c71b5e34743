#include "models/compile/compile.hpp"

#include "models/builder/rearrange.hpp"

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
        m_tensors(m_graph.values.size()),
        m_uses_left(m_graph.use_counts()) {
    m_compiled.ops.resize(m_graph.ops.size());
  }

  Compiled run() && {
    for (Count i = 0; i < std::ssize(m_workload.sources); ++i) {
      const Source& source = m_workload.sources[i];
      m_uses_left[i] += source.weight ? 1 : 0;
      if (source.layout) {
        place_source(id_at<ValueId>(i), source.layout);
      }
    }
    for (Count i = 0; i < std::ssize(m_workload.order); ++i) {
      const Op& first = m_graph[m_workload.order[i].front()];
      blaming(first.origin, "ops." + first.name,
              [&] { add_unit(m_workload.order[i], id_at<OwnerId>(i)); });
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

  std::unique_ptr<UnitPlan> plan_unit(const Unit& unit) const {
    std::vector<Member> members;
    for (const OpId op : unit) {
      members.push_back({m_workload.operations[index(op)].get(), {}});
      for (const ValueId input : m_graph[op].inputs) {
        members.back().inputs.push_back(m_tensors[index(input)].layout);
      }
    }
    return m_workload.kinds[index(unit.front())]->plan(members, m_machine, m_machine.all_tiles());
  }

  void add_unit(const Unit& unit, OwnerId owner) {
    const std::unique_ptr<UnitPlan> plan = plan_unit(unit);
    const Op& first = m_graph[unit.front()];
    if (m_builder != nullptr) {
      m_builder->charge_to(owner, first.group.empty() ? first.name : first.group);
    }
    Estimate estimate = plan->estimate;
    std::vector<MemberTensors> tensors;
    for (std::size_t i = 0; i < unit.size(); ++i) {
      const Op& op = m_graph[unit[i]];
      tensors.push_back({op.name, {}});
      for (std::size_t input = 0; input < op.inputs.size(); ++input) {
        tensors.back().inputs.push_back(
            as_wanted(op.inputs[input], plan->members[i].inputs[input], op, estimate));
      }
    }
    if (m_builder != nullptr) {
      plan->lower(tensors, *m_builder);
    }
    for (std::size_t i = 0; i < unit.size(); ++i) {
      take_results(m_graph[unit[i]], plan->members[i], tensors[i]);
    }
    record(unit, owner, *plan, estimate);
  }

  /// An input in the layout that a plan wants. It is a copy, if the plan would otherwise overwrite
  /// a value that is needed again.
  Tensor as_wanted(ValueId input, const WantedInput& wanted, const Op& op, Estimate& estimate) {
    if (!m_tensors[index(input)].layout) {
      place_source(input, wanted.layout);
    }
    const Tensor& tensor = m_tensors[index(input)];
    const bool lies_right = tensor.layout == wanted.layout || *tensor.layout == *wanted.layout;
    if (lies_right && !(wanted.overwritten && m_uses_left[index(input)] > 1)) {
      return tensor;
    }
    estimate.cycles.mention(rearrange_phase);
    if (m_builder == nullptr) {
      return tensor;
    }
    const LabelId label = wanted.overwritten ? m_builder->tensor_label(op.name)
                                             : m_builder->temporary_label("rearranged input");
    Tensor copy = m_builder->add_tensor(wanted.layout, tensor.type, label);
    rearrange(*m_builder, tensor, copy, rearrange_phase);
    return copy;
  }

  void take_results(const Op& op, const MemberPlan& terms, MemberTensors& tensors) {
    tensors.results.resize(op.results.size());
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      Tensor& result = m_tensors[index(op.results[i])];
      result = std::move(tensors.results[i]);
      result.layout = terms.results[i];
    }
    for (const ValueId input : op.inputs) {
      if (--m_uses_left[index(input)] == 0 && m_graph[input].producer) {
        m_tensors[index(input)] = {};
      }
    }
  }

  void record(const Unit& unit, OwnerId owner, const UnitPlan& plan, const Estimate& estimate) {
    Count whole = 0;
    for (const MemberPlan& member : plan.members) {
      whole = checked_sum(whole, member.weight);
    }
    Count begin = 0;
    for (std::size_t i = 0; i < unit.size(); ++i) {
      const Count op = index(unit[i]);
      PlannedOp& planned = m_compiled.ops[op];
      planned = {.name = m_graph.ops[op].name,
                 .kind = m_workload.kinds[op]->name,
                 .flops = m_workload.operations[op]->flops(),
                 .compute_sets = plan.compute_sets,
                 .estimate = estimate,
                 .facts = plan.members[i].facts,
                 .owner = owner,
                 .share = {begin, begin + plan.members[i].weight},
                 .whole = whole};
      planned.estimate.cycles = planned.share_of(estimate.cycles);
      begin = planned.share.end;
    }
  }

  const Workload& m_workload;
  const Graph& m_graph;
  const Machine& m_machine;
  Builder* m_builder;
  std::vector<Tensor> m_tensors;  ///< Per value. They have no variables while only planning.
  std::vector<Count> m_uses_left;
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
