#include "models/compiler/passes/training/training.hpp"

#include <ranges>

#include "models/compiler/schedule/order.hpp"

namespace tilesim::compiler {

std::vector<ValueId> Training::weight_values() const {
  std::vector<ValueId> values;
  std::ranges::transform(weights, std::back_inserter(values), &TrainedWeight::value);
  return values;
}

std::vector<bool> values_depending_on(const Graph& graph,
                                      const std::function<bool(ValueId)>& is_source) {
  std::vector<bool> depends(graph.values.size());
  for (Count i = 0; i < std::ssize(graph.values); ++i) {
    depends[i] = graph.values[i].portion && is_source(id_at<ValueId>(i));
  }
  for (const OpId id : runnable_ops(graph)) {
    const bool reads_any = std::ranges::any_of(
        graph[id].inputs, [&](ValueId input) -> bool { return depends[index(input)]; });
    for (const ValueId result : graph[id].results) {
      depends[index(result)] = reads_any;
    }
  }
  return depends;
}

std::vector<bool> active_values(const Graph& graph, std::span<const ValueId> weights,
                                ValueId loss) {
  const std::vector<OpId> order = runnable_ops(graph);
  std::vector<bool> varies(graph.values.size());
  for (const ValueId weight : weights) {
    varies[index(weight)] = true;
  }
  for (const OpId id : order) {
    const bool reads_varying =
        std::ranges::any_of(graph[id].inputs, [&](ValueId input) { return varies[index(input)]; });
    for (const ValueId result : graph[id].results) {
      varies[index(result)] = reads_varying && is_floating(graph[result].type.element);
    }
  }
  std::vector<bool> active(graph.values.size());
  active[index(loss)] = varies[index(loss)];
  const auto is_active = [&](ValueId value) { return active[index(value)]; };
  for (const OpId id : std::views::reverse(order)) {
    if (std::ranges::any_of(graph[id].results, is_active)) {
      for (const ValueId input : graph[id].inputs) {
        active[index(input)] = varies[index(input)];
      }
    }
  }
  return active;
}

Graph plain_training_step(Graph graph, RunSettings run) {
  run.batch = {};
  run.host_overlap = HostOverlap::JustInTime;
  run.train->recompute = Recompute::None;
  run.train->state.is_remote = run.train->state.is_sharded = false;
  run.train->is_v_stated = true;
  for (SourceTraits& traits : graph.source_traits) {
    traits.location = Location::Chip;
  }
  graph = differentiate(seed_dropouts(std::move(graph), run), run);
  return add_optimiser(std::move(graph), run, Bytes(INT64_MAX));
}

}  // namespace tilesim::compiler
