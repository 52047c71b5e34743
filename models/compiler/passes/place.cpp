#include <map>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include "models/compiler/passes/passes.hpp"
#include "models/compiler/schedule/order.hpp"

namespace tilesim::compiler {
namespace {

[[noreturn]] void refuse_placement(const Op& op, const std::string& problem,
                                   const std::string& remedy) {
  throw InputError(op.origin, fmt::format("ops.{}: {}", op.name, problem), remedy);
}

std::pair<Count, Count> phase_and_stage(const ExecutionContext& context) {
  return {context.execution_phase, context.stage};
}

/// The context that an op asks for, with anything unstated taken from `usual`. An op that states
/// only a stage runs on the chip of that number.
ExecutionContext completed(const Placement& asked, const ExecutionContext& usual) {
  return {asked.chip.value_or(asked.stage.value_or(usual.chip)),
          asked.execution_phase.value_or(usual.execution_phase), asked.stage.value_or(usual.stage)};
}

/// Sets each op's context in two sweeps. The forward sweep gives an op the context of the latest op
/// that it waits for, or context 0 if it reads only input data. The backward sweep moves each op
/// that reads only weights to the context of its first reader.
void assign_contexts(Graph& graph) {
  const std::vector<OpId> order = runnable_ops(graph);
  std::vector<bool> is_placed(graph.ops.size());
  for (const OpId id : order) {
    Op& op = graph[id];
    std::optional<ExecutionContext> latest;
    for (const OpId earlier : graph.awaited_by(op)) {
      const ExecutionContext& context = graph[earlier].context;
      if (is_placed[index(earlier)] &&
          (!latest || phase_and_stage(context) > phase_and_stage(*latest))) {
        latest = context;
      }
    }
    const bool asks = op.requested.chip || op.requested.execution_phase || op.requested.stage;
    is_placed[index(id)] = latest || asks || graph.reads_input_data(op);
    op.context = completed(op.requested, latest.value_or(ExecutionContext{}));
  }
  std::vector<bool> has_reader(graph.ops.size());
  for (const OpId id : std::views::reverse(order)) {
    for (const OpId earlier : graph.awaited_by(graph[id])) {
      ExecutionContext& context = graph[earlier].context;
      if (!is_placed[index(earlier)] &&
          (!has_reader[index(earlier)] ||
           phase_and_stage(graph[id].context) <= phase_and_stage(context))) {
        context = graph[id].context;
        has_reader[index(earlier)] = true;
      }
    }
  }
}

void check_order(const Graph& graph, const Op& op) {
  for (const OpId id : graph.awaited_by(op)) {
    const ExecutionContext& earlier = graph[id].context;
    const bool by_stage = earlier.stage > op.context.stage;
    if (by_stage || earlier.execution_phase > op.context.execution_phase) {
      const char* key = by_stage ? "stage" : "execution_phase";
      const Count needed = by_stage ? earlier.stage : earlier.execution_phase;
      refuse_placement(
          op,
          fmt::format("it waits for '{}', whose {} is the later {}", graph[id].name, key, needed),
          fmt::format("set its {} to {} or more", key, needed));
    }
  }
}

void check_contexts(const Graph& graph) {
  std::map<std::string_view, ExecutionContext> of_group;
  const auto has_phase = [](const Op& op) { return op.context.execution_phase > 0; };
  const bool has_phases = std::ranges::any_of(graph.ops, has_phase);
  for (const Op& op : graph.ops) {
    if (has_phases && op.context.stage > 0) {
      refuse_placement(op, "it has a stage, in a workload that has execution phases",
                       "use stage or execution_phase, but not both");
    }
    check_order(graph, op);
    if (!op.group.empty() &&
        of_group.try_emplace(op.group, op.context).first->second != op.context) {
      refuse_placement(op, "it differs from its group in chip, stage or execution_phase",
                       "give the whole group the same ones");
    }
  }
}

/// Renumbers the stages so that they count from 0 without gaps.
void renumber_stages(Graph& graph) {
  std::map<Count, Count> numbers;
  for (const Op& op : graph.ops) {
    numbers.emplace(op.context.stage, 0);
  }
  Count next = 0;
  for (auto& [stage, number] : numbers) {
    number = next++;
  }
  for (Op& op : graph.ops) {
    op.context.stage = numbers.at(op.context.stage);
  }
}

}  // namespace

Graph place(Graph graph) {
  assign_contexts(graph);
  check_contexts(graph);
  renumber_stages(graph);
  return graph;
}

}  // namespace tilesim::compiler
