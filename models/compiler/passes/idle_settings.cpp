#include "models/compiler/passes/idle_settings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "models/compiler/passes/training/optimisers.hpp"
#include "models/compiler/passes/training/pipeline.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

/// The kinds of transfer off the chip that a graph has.
struct TransferKinds {
  bool any = false;
  bool host = false;
  bool host_load = false;
  bool sliced_remote = false;
};

TransferKinds transfer_kinds(const Graph& graph) {
  TransferKinds kinds;
  for (const Op& op : graph.ops) {
    for (const Descriptor& descriptor : op.transfers.descriptors()) {
      const bool is_host = descriptor.medium == Medium::Host;
      kinds.any = true;
      kinds.host |= is_host;
      kinds.host_load |= is_host && descriptor.direction == Direction::In;
      kinds.sliced_remote |= descriptor.medium == Medium::Remote && op.slice;
    }
  }
  return kinds;
}

/// Whether the ops differ in chip, phase or stage, where `concat_on` does not list that.
bool has_unjoined_boundary(const Graph& graph, const BatchSerialisation& batch) {
  return std::ranges::any_of(graph.ops, [&](const Op& op) {
    const ExecutionContext& first = graph.ops.front().context;
    return (!batch.concat_on_chip && op.context.chip != first.chip) ||
           (!batch.concat_on_phase && op.context.execution_phase != first.execution_phase) ||
           (!batch.concat_on_stage && op.context.stage != first.stage);
  });
}

void note_idle_slicing(const Graph& graph, const RunSettings& run, const TransferKinds& transfers,
                       std::vector<std::string>& notes) {
  const BatchSerialisation& batch = run.batch;
  if (batch.schedule != SliceSchedule::Isomorphic && batch.factor == 1) {
    notes.emplace_back("batch_serialization.schedule orders nothing: it needs a factor above 1");
  } else if (batch.schedule >= SliceSchedule::OverlapOnIo &&
             !(transfers.sliced_remote && run.io_tiles > 0)) {
    notes.emplace_back("the slices overlap nothing: that needs io_tiles and a remote batch");
  }
  const bool leaves_out_any =
      !(batch.concat_on_chip && batch.concat_on_phase && batch.concat_on_stage);
  if (leaves_out_any && batch.factor == 1) {
    notes.emplace_back("batch_serialization.concat_on joins nothing: it needs a factor above 1");
  } else if (leaves_out_any && !has_unjoined_boundary(graph, batch)) {
    notes.emplace_back(
        "batch_serialization.concat_on changes nothing: no ops differ in what it leaves out");
  }
}

void note_idle_optimiser_keys(const TrainSettings& train, std::vector<std::string>& notes) {
  const TrainSettings usual;
  const auto note_if = [&](bool is_set, const char* key, const char* optimisers) {
    if (is_set) {
      notes.push_back(fmt::format("train.{} changes nothing: it needs {}", key, optimisers));
    }
  };
  if (train.optimiser != Optimiser::Momentum) {
    note_if(train.momentum != usual.momentum, "momentum", "optimizer: momentum");
  }
  if (!has_moments(train.optimiser)) {
    note_if(train.betas != usual.betas, "betas", "adamw or lamb");
    note_if(train.epsilon != usual.epsilon, "epsilon", "adamw or lamb");
  }
  if (train.optimiser == Optimiser::Sgd) {
    note_if(train.state != usual.state, "state", "an optimizer with state, which sgd is not");
  } else if (train.optimiser == Optimiser::Momentum) {
    note_if(train.state.m != usual.state.m, "state.m", "adamw or lamb; momentum keeps only v");
  }
}

/// Notes the weights that could be trained, but that no gradient of the loss reaches.
void note_untrained_weights(const Graph& graph, std::vector<std::string>& notes) {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> names;
  // The workload's tensors come first among both the traits and the values.
  for (std::size_t tensor = 0; tensor < graph.source_traits.size(); ++tensor) {
    const SourceTraits& traits = graph.source_traits[tensor];
    if (traits.role == SourceRole::Given && traits.is_weight && !traits.is_frozen &&
        !traits.is_state && is_floating(graph.values[tensor].type.element)) {
      names.push_back(fmt::format("'{}'", graph.values[tensor].name));
    }
  }
  if (names.empty()) {
    return;
  }
  const std::string count = counted(std::ssize(names), "weight");
  if (names.size() > most_named) {
    names.resize(most_named);
    names.emplace_back("...");
  }
  notes.push_back(fmt::format("training leaves {} unchanged, which the loss does not depend on: {}",
                              count, fmt::join(names, ", ")));
}

void note_idle_training(const Graph& graph, const RunSettings& run,
                        std::vector<std::string>& notes) {
  const TrainSettings& train = *run.train;
  note_idle_optimiser_keys(train, notes);
  note_untrained_weights(graph, notes);
  if (train.state.is_sharded && run.replicas == 1 && train.optimiser != Optimiser::Sgd) {
    notes.emplace_back("train.state.sharded splits nothing: it needs several replicas");
  }
  const bool has_stages = TrainingPipeline(graph, train).forward_stages() > 1;
  if (train.pipeline != TrainSettings{}.pipeline && !has_stages) {
    notes.emplace_back("train.pipeline changes nothing: it needs several stages");
  }
  const bool has_calls =
      std::ranges::any_of(graph.ops, [](const Op& op) { return !op.call_repeat.empty(); });
  if (train.recompute == Recompute::Calls && !has_calls) {
    notes.emplace_back("train.recompute recomputes nothing: the workload has no call");
  }
  if (train.recompute == Recompute::Stages && !has_calls && !has_stages) {
    notes.emplace_back("train.recompute saves little: it needs a call or several stages");
  }
}

/// What `host_overlap` needs in order to have an effect. In training, `inner_loop` overlaps the
/// micro-batches of one step, and `loops` overlaps the steps too.
const char* what_overlap_needs(const RunSettings& run) {
  if (!run.train) {
    return "several steps";
  }
  return run.host_overlap == HostOverlap::InnerLoop ? "a train.accumulation above 1"
                                                    : "several micro-batches or steps";
}

}  // namespace

std::vector<std::string> idle_settings(const Graph& graph, const RunSettings& run) {
  const TransferKinds transfers = transfer_kinds(graph);
  std::vector<std::string> notes;
  if (run.io_tiles > 0 && !transfers.any) {
    notes.emplace_back("the IO tiles idle: no tensor or output is off the chip");
  }
  if (run.host_overlap != HostOverlap::JustInTime && !(transfers.host && run.overlaps_host())) {
    notes.push_back(fmt::format("host_overlap hides nothing: it needs a host stream and {}",
                                what_overlap_needs(run)));
  }
  if (run.prefetch_depth != RunSettings{}.prefetch_depth && !transfers.host_load) {
    notes.emplace_back("prefetch_depth changes nothing: no tensor comes from the host");
  }
  const bool has_collectives =
      run.replicas > 1 && std::ranges::any_of(graph.ops, [&](const Op& op) {
        return kind_of(graph, op) == TaskKind::Collective;
      });
  if (!run.merge_exchanges && !transfers.any && !has_collectives) {
    notes.emplace_back("merge_exchanges changes nothing: no tensor or output is off the chip");
  }
  if (run.replicas == 1 && std::ranges::any_of(graph.source_traits, &SourceTraits::is_sharded)) {
    notes.emplace_back("sharded splits nothing: it needs several replicas");
  }
  if (run.place.chips && !run.place.is_automatic()) {
    notes.emplace_back(
        "chips_per_replica changes nothing: it needs run.place to be chips or stages");
  }
  note_idle_slicing(graph, run, transfers, notes);
  if (run.train) {
    note_idle_training(graph, run, notes);
  }
  return notes;
}

}  // namespace tilesim::compiler
