#include "models/schedule/schedule.hpp"

#include <fmt/core.h>

#include "models/schedule/order.hpp"
#include "models/schedule/passes.hpp"

namespace tilesim {
namespace {

Graph transformed(Graph graph, Catalogue& catalogue, const RunSettings& run,
                  const Machine& machine) {
  graph = placed(pruned(std::move(graph)), run);
  if (run.batch.factor > 1) {
    graph = serialised(std::move(graph), run.batch, catalogue);
  }
  graph = pruned(streamed(std::move(graph), run, machine));
  graph = sharded(std::move(graph), run.replicas, catalogue);
  graph = in_pieces(std::move(graph), run, machine, catalogue);
  graph = across_chips(through_io_tiles(std::move(graph)));
  if (run.overlaps_host()) {
    graph = with_host_overlap(std::move(graph));
  }
  return with_replica_equality(std::move(graph), run.replicas, catalogue);
}

Count sliced_ops(const Graph& graph) {
  return std::ranges::count_if(graph.ops, [](const Op& op) { return op.slice.has_value(); });
}

/// The settings that this workload gives nothing to act on.
std::vector<std::string> idle_settings(const Graph& graph, const RunSettings& run) {
  bool has_transfer = false;
  bool has_stream = false;
  bool has_sliced_transfer = false;
  for (const Op& op : graph.ops) {
    for (const Descriptor& descriptor : op.exchange.descriptors()) {
      has_transfer = true;
      has_stream = has_stream || descriptor.medium == Medium::Host;
      has_sliced_transfer =
          has_sliced_transfer || (descriptor.medium == Medium::Remote && op.slice);
    }
  }
  std::vector<std::string> notes;
  if (run.io_tiles > 0 && !has_transfer) {
    notes.emplace_back("the IO tiles idle: no tensor or output is off the chip");
  }
  if (run.host_overlap != HostOverlap::JustInTime && !(has_stream && run.overlaps_host())) {
    notes.emplace_back("host_overlap hides nothing: it needs a host stream and several steps");
  }
  if (run.batch.schedule != SliceSchedule::Isomorphic && run.batch.factor == 1) {
    notes.emplace_back("batch_serialization.schedule orders nothing: it needs a factor above 1");
  } else if (run.batch.schedule >= SliceSchedule::OverlapOnIo &&
             !(has_sliced_transfer && run.io_tiles > 0)) {
    notes.emplace_back("the slices overlap nothing: that needs io_tiles and a remote batch");
  }
  return notes;
}

}  // namespace

TaskKind Schedule::kind_of(const Op& op) const {
  const bool is_collective =
      op.role == Role::Planned && definition_of(op).kind->across_replicas != AcrossReplicas::No;
  return is_collective ? TaskKind::Collective : tilesim::kind_of(graph, op);
}

Schedule make_schedule(Graph graph, Catalogue catalogue, const RunSettings& run,
                       const Machine& machine) {
  Schedule schedule;
  Ordered ordered{transformed(std::move(graph), catalogue, run, machine), {}};
  schedule.notes = idle_settings(ordered.graph, run);
  ordered.order = best_order(ordered.graph);
  if (const Count sliced = sliced_ops(ordered.graph); sliced > 0) {
    ordered = in_slice_order(std::move(ordered), run.batch);
    if (const Count lost = sliced - sliced_ops(ordered.graph); lost > 0) {
      schedule.notes.push_back(fmt::format(
          "{} found no twin in the other slices, and ran after them", counted(lost, "op")));
    }
  }
  ordered = staggered(std::move(ordered));
  if (run.merge_exchanges) {
    ordered = merged(std::move(ordered));
  }
  for (const Op& op : ordered.graph.ops) {
    schedule.chips = std::max(schedule.chips, op.context.chip + 1);
    schedule.lag = std::max(schedule.lag, op.lag);
  }
  schedule.graph = std::move(ordered.graph);
  schedule.order = std::move(ordered.order);
  schedule.definitions = std::move(catalogue).definitions();
  return schedule;
}

}  // namespace tilesim
