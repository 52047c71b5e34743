#include "models/compiler/passes/schedule.hpp"

#include <fmt/core.h>

#include "models/compiler/passes/idle_settings.hpp"
#include "models/compiler/passes/passes.hpp"
#include "models/compiler/schedule/order.hpp"
#include "models/core/wording.hpp"

namespace tilesim {
namespace {

Graph transformed(Graph graph, const RunSettings& run, const Machine& machine) {
  graph = place(prune(std::move(graph)), run);
  if (run.batch.factor > 1) {
    graph = serialise_batch(std::move(graph), run.batch);
  }
  graph = prune(add_transfers(add_updates(std::move(graph)), run, machine));
  graph = shard_weights(std::move(graph), run.replicas);
  graph = split_transfers(std::move(graph), run, machine);
  graph = add_chip_copies(route_through_io_tiles(std::move(graph)));
  if (run.overlaps_host()) {
    graph = overlap_host(std::move(graph));
  }
  return mark_replica_equality(order_overwrites(std::move(graph)), run.replicas);
}

Count sliced_ops(const Graph& graph) {
  return std::ranges::count_if(graph.ops, [](const Op& op) { return op.slice.has_value(); });
}

}  // namespace

Schedule make_schedule(Graph graph, const RunSettings& run, const Machine& machine) {
  Schedule schedule;
  Ordered ordered{transformed(std::move(graph), run, machine), {}};
  schedule.notes = idle_settings(ordered.graph, run);
  ordered.order = best_order(ordered.graph);
  if (const Count sliced = sliced_ops(ordered.graph); sliced > 0) {
    ordered = order_slices(std::move(ordered), run.batch);
    if (const Count lost = sliced - sliced_ops(ordered.graph); lost > 0) {
      schedule.notes.push_back(fmt::format(
          "{} found no twin in the other slices, and ran after them", counted(lost, "op")));
    }
  }
  ordered = order_carried_values(std::move(ordered));
  if (run.merge_exchanges) {
    ordered = merge_transfers(std::move(ordered));
  }
  for (const Op& op : ordered.graph.ops) {
    schedule.chips = std::max(schedule.chips, op.context.chip + 1);
    schedule.lag = std::max(schedule.lag, op.lag);
  }
  schedule.graph = std::move(ordered.graph);
  schedule.order = std::move(ordered.order);
  return schedule;
}

}  // namespace tilesim
