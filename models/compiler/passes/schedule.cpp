#include "models/compiler/passes/schedule.hpp"

#include <fmt/core.h>

#include "models/compiler/ir/verifier.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/passes/idle_settings.hpp"
#include "models/compiler/passes/passes.hpp"
#include "models/compiler/passes/spread.hpp"
#include "models/compiler/passes/training/pipeline.hpp"
#include "models/compiler/passes/training/training.hpp"
#include "models/compiler/schedule/order.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

/// Runs passes on a graph one after another, and verifies it after each.
class PassRunner {
 public:
  PassRunner(Graph graph, const OnPass& on_pass)
      : m_state{std::move(graph), {}}, m_on_pass(on_pass) {}

  const Graph& graph() const { return m_state.graph; }

  /// Runs one pass. Its arguments are the graph, or an `Ordered`, followed by the `settings`.
  template <class Pass, class... Settings>
  void run(std::string_view name, const Pass& pass, const Settings&... settings) {
    if constexpr (std::is_invocable_r_v<Ordered, Pass, Ordered, Settings...>) {
      m_state = pass(std::move(m_state), settings...);
      ir::verify(m_state.graph, m_state.order);
    } else {
      m_state.graph = pass(std::move(m_state.graph), settings...);
      ir::verify(m_state.graph);
    }
    if (m_on_pass) {
      m_on_pass(name, m_state.graph, m_state.order);
    }
  }

  Ordered finish() && { return std::move(m_state); }

 private:
  Ordered m_state;
  const OnPass& m_on_pass;
};

Spread run_placing_passes(PassRunner& passes, const RunSettings& run, const Machine& machine) {
  passes.run("prune", prune);
  passes.run("drop_lone_collectives", drop_lone_collectives);
  SpreadChoice choice;
  if (run.place.is_automatic()) {
    choice = choose_spread(passes.graph(), run, machine);
    passes.run("spread", spread, choice.placements);
  }
  passes.run("place", place);
  return choice.summary;
}

bool has_expansions(const Graph& graph) {
  return std::ranges::any_of(graph.ops, [](const Op& op) {
    return view_attributes<ExpandAttributes>(op.operation) != nullptr;
  });
}

void run_training_passes(PassRunner& passes, const RunSettings& run, const Machine& machine) {
  // Weights are updated in batches that each take this share of a chip's memory. That leaves room
  // for the rest, yet a batch is large enough that its syncs cost little.
  constexpr Count batches_in_memory = 16;
  const Bytes chip_memory = machine.tile.memory * run.compute_tiles(machine).size;
  passes.run("seed_dropouts", seed_dropouts, run);
  passes.run("differentiate", differentiate, run);
  passes.run("add_optimiser", add_optimiser, run, Bytes(chip_memory.count() / batches_in_memory));
}

/// The passes that decide what is computed.
void run_compute_passes(PassRunner& passes, const RunSettings& run, const Machine& machine) {
  if (has_expansions(passes.graph())) {
    passes.run("fold_expansions", fold_expansions);
  }
  if (run.batch.factor > 1) {
    passes.run("serialise_batch", serialise_batch, run.batch);
  }
  if (run.train) {
    run_training_passes(passes, run, machine);
  }
  if (has_expansions(passes.graph())) {
    passes.run("copy_expansions", copy_expansions);
  }
}

/// The passes that bring each value to where and when it is read.
void run_moving_passes(PassRunner& passes, const RunSettings& run, const Machine& machine) {
  passes.run("add_updates", add_updates);
  passes.run("add_transfers", add_transfers, run, machine);
  passes.run("prune_transfers", prune);
  passes.run("shard_weights", shard_weights, run.replicas);
  passes.run("split_transfers", split_transfers, run, machine);
  passes.run("route_through_io_tiles", route_through_io_tiles);
  if (run.train) {
    passes.run("add_stashes", add_stashes, *run.train);
  }
  passes.run("add_chip_copies", add_chip_copies);
  if (run.overlaps_host()) {
    passes.run("overlap_host", overlap_host);
  }
  if (run.train) {
    passes.run("time_update", time_update, run);
  }
  passes.run("order_overwrites", order_overwrites);
  passes.run("mark_replica_equality", mark_replica_equality, run.replicas);
}

Ordered in_best_order(Ordered ordered) {
  ordered.order = best_order(ordered.graph);
  return ordered;
}

Count sliced_ops(const Graph& graph) {
  return std::ranges::count_if(graph.ops, [](const Op& op) { return op.slice.has_value(); });
}

/// The passes that order the ops, and merge neighbours. They may add to the report's `notes`.
void run_ordering_passes(PassRunner& passes, const RunSettings& run,
                         std::vector<std::string>& notes) {
  passes.run("order", in_best_order);
  if (const Count sliced = sliced_ops(passes.graph()); sliced > 0) {
    passes.run("order_slices", order_slices, run.batch);
    if (const Count lost = sliced - sliced_ops(passes.graph()); lost > 0) {
      notes.push_back(fmt::format("{} found no twin in the other slices, and ran after them",
                                  counted(lost, "op")));
    }
  }
  if (run.merge_exchanges && run.replicas > 1) {
    passes.run("merge_collectives", merge_collectives);
  }
  passes.run("order_carried_values", order_carried_values);
  if (run.merge_exchanges) {
    passes.run("merge_transfers", merge_transfers);
  }
}

}  // namespace

Schedule make_schedule(Graph graph, const RunSettings& run, const Machine& machine,
                       const OnPass& on_pass) {
  PassRunner passes(std::move(graph), on_pass);
  Schedule schedule;
  schedule.spread = run_placing_passes(passes, run, machine);
  run_compute_passes(passes, run, machine);
  run_moving_passes(passes, run, machine);
  // These two need the graph before transfers merge, while each op still has one kind and one lag.
  schedule.timetable = timetable_of(passes.graph(), run);
  schedule.notes = idle_settings(passes.graph(), run);
  run_ordering_passes(passes, run, schedule.notes);

  Ordered ordered = std::move(passes).finish();
  for (const Op& op : ordered.graph.ops) {
    schedule.chips = std::max(schedule.chips, op.context.chip + 1);
    schedule.chips = std::max(schedule.chips, op.operation ? op.operation->chips_reached() : 0);
    if (op.context.role == OpRole::Forward) {
      schedule.stages = std::max(schedule.stages, op.context.stage + 1);
    }
  }
  schedule.graph = std::move(ordered.graph);
  schedule.order = std::move(ordered.order);
  return schedule;
}

}  // namespace tilesim::compiler
