#include "sim/run/training_step.hpp"

#include <set>

namespace tilesim::run {
namespace {

std::vector<Count> stash_slots_of(const compiler::Schedule& schedule) {
  std::vector<Count> by_stage(schedule.stages);
  for (const compiler::Value& value : schedule.graph.values) {
    if (value.slots > 0 && value.producer) {
      Count& slots = by_stage.at(schedule.graph[*value.producer].context.stage);
      slots = std::max(slots, value.slots);
    }
  }
  return by_stage;
}

/// The length of the inputs' batch axes, if they all have the same.
std::optional<Count> micro_batch_size(const compiler::Workload& workload) {
  std::set<Count> sizes;
  for (const compiler::Source& source : workload.sources) {
    if (source.traits.batch_axis && !source.traits.is_state) {
      sizes.insert(source.type.shape[*source.traits.batch_axis]);
    }
  }
  return sizes.size() == 1 ? std::optional(*sizes.begin()) : std::nullopt;
}

/// Replicas that share a weight in slices, as in tensor parallelism, work on the same samples.
Count data_parallel_replicas(const compiler::Workload& workload) {
  Count replicas = workload.run.replicas;
  for (const compiler::SourceTraits& traits : workload.graph.source_traits) {
    if (traits.replica_group) {
      replicas = std::min(replicas, traits.replica_group->size);
    }
  }
  return replicas;
}

void add_remote_bytes(TrainingStep& step, const compiler::Workload& workload) {
  for (const compiler::Source& source : workload.sources) {
    const compiler::SourceTraits& traits = source.traits;
    if (traits.location != compiler::Location::Remote || !traits.is_weight) {
      continue;
    }
    const Count shares = traits.is_sharded ? workload.run.replicas : 1;
    const Bytes bytes = bytes_of(source.type.element, ceil_div(source.type.elements(), shares));
    const bool is_state = traits.role == compiler::SourceRole::OptimiserState;
    (is_state ? step.remote_state : step.remote_weights) += bytes;
  }
}

}  // namespace

TrainingStep training_step_of(const compiler::Workload& workload) {
  const compiler::Schedule& schedule = workload.schedule;
  TrainingStep step;
  step.turns = schedule.timetable.update_lag.value();
  step.stash_slots = stash_slots_of(schedule);
  step.chips = schedule.chips;
  step.has_calls = std::ranges::any_of(
      workload.graph.ops, [](const compiler::Op& op) { return !op.call_repeat.empty(); });
  if (const std::optional<Count> size = micro_batch_size(workload)) {
    step.samples = checked_product(checked_product(*size, schedule.timetable.micro_batches),
                                   data_parallel_replicas(workload));
  }
  add_remote_bytes(step, workload);
  return step;
}

}  // namespace tilesim::run
