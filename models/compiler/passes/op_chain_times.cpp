#include <map>

#include "models/compiler/passes/op_chain.hpp"
#include "models/compiler/passes/op_chain_training.hpp"
#include "models/compiler/planners/table.hpp"
#include "models/core/parallel.hpp"

namespace tilesim::compiler {
namespace {

/// The estimated cycles of an op, if its planner may choose the layouts of its inputs.
Cycles estimate_alone(const Op& op, const PlanTarget& target) {
  const std::size_t inputs = op.inputs.size();
  const std::array requests{PlanRequest{op.operation.get(), std::vector<SharedLayout>(inputs),
                                        std::vector<bool>(inputs)}};
  try {
    return plan_candidates(requests, target).front().estimate.cycles.total();
  } catch (const InputError&) {
    // The op may still have a plan once it is sliced. If not, the layout pass reports that.
    return Cycles(0);
  }
}

std::map<SharedOperation, Cycles> estimates_by_operation(const Graph& graph,
                                                         const PlanTarget& target) {
  std::map<SharedOperation, Cycles> estimates;
  std::vector<const Op*> distinct;
  for (const Op& op : graph.ops) {
    if (estimates.try_emplace(op.operation).second && op.operation && !op.is_view) {
      distinct.push_back(&op);
    }
  }
  for_each_in_parallel(std::ssize(distinct), [&](Count i) {
    estimates.at(distinct[i]->operation) = estimate_alone(*distinct[i], target);
  });
  return estimates;
}

void add_planned_times(OpChain& chain, const Graph& graph, const RunSettings& run,
                       const Machine& machine) {
  const Graph step = run.train ? with_backward_pass(graph, run) : graph;
  const std::map<SharedOperation, Cycles> estimates = estimates_by_operation(
      step, {machine, run.compute_tiles(machine), {run.outline, run.place.chips.value_or(1)}});
  const std::vector<Count> item_of = item_of_each_op(chain, graph);
  const std::map<std::string_view, Count> named_items = items_by_name(chain, graph);
  for (Count id = 0; id < std::ssize(step.ops); ++id) {
    const Op& op = step.ops[id];
    if (id < std::ssize(item_of)) {
      chain[item_of[id]].time += estimates.at(op.operation);
    } else if (const auto served = named_items.find(op.name); served != named_items.end()) {
      chain[served->second].time += estimates.at(op.operation);
    }
  }
}

Cycles time_off_chip(const Value& value, Location location, const Machine& machine) {
  const BytesPerSecond rate =
      location == Location::Remote ? machine.remote.bandwidth : machine.host.bandwidth;
  return location == Location::Chip || rate == BytesPerSecond(0)
             ? Cycles(0)
             : machine.cycles_of(value.type.bytes(), rate);
}

}  // namespace

void estimate_times(OpChain& chain, const Graph& graph, const RunSettings& run,
                    const Machine& machine) {
  add_planned_times(chain, graph, run, machine);
  const std::vector<Count> item_of = item_of_each_op(chain, graph);
  std::vector<bool> is_loaded(graph.source_traits.size());
  for (ChainItem& item : chain) {
    for (const OpId op : item.ops) {
      for (const ValueId input : graph[op].inputs) {
        const std::optional<Portion>& portion = graph[input].portion;
        if (portion && !is_loaded[portion->tensor]) {
          is_loaded[portion->tensor] = true;
          item.time += time_off_chip(graph[input], graph.traits_of(input)->location, machine);
        }
      }
    }
  }
  for (const Output& output : graph.outputs) {
    if (const std::optional<OpId> producer = graph[output.value].producer) {
      chain[item_of[index(*producer)]].time +=
          time_off_chip(graph[output.value], output.location, machine);
    }
  }
}

}  // namespace tilesim::compiler
