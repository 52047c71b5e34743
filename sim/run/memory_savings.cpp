#include "sim/run/memory_savings.hpp"

#include "models/compiler/passes/training/optimisers.hpp"

namespace tilesim::run {
namespace {

bool has_state_on_chip(const compiler::TrainSettings& train) {
  return train.optimiser != compiler::Optimiser::Sgd && !train.state.is_remote;
}

void add_state_savings(const Result& result, std::vector<MemorySaving>& savings) {
  const compiler::TrainSettings& train = result.run.train.value();
  if (!has_state_on_chip(train)) {
    return;
  }
  if (result.run.replicas > 1 && !train.state.is_sharded) {
    savings.push_back({"train.state.sharded", "true", MemoryPart::OptimiserState});
  }
  if (result.machine.remote.bandwidth.count() > 0) {
    savings.push_back({"train.state.location", "remote", MemoryPart::OptimiserState});
  }
}

void add_pipeline_savings(const compiler::TrainSettings& train,
                          std::vector<MemorySaving>& savings) {
  if (train.recompute != compiler::Recompute::Stages) {
    savings.push_back({"train.recompute", "stages", MemoryPart::Stashes});
  }
  if (train.pipeline < compiler::PipelineSchedule::Interleaved) {
    savings.push_back({"train.pipeline", "interleaved", MemoryPart::Stashes});
  }
  if (train.pipeline < compiler::PipelineSchedule::Sequential) {
    savings.push_back({"train.pipeline", "sequential", MemoryPart::Stashes});
  }
}

}  // namespace

std::vector<MemorySaving> exact_savings(const Result& result) {
  const compiler::TrainSettings& train = result.run.train.value();
  const TrainingStep& step = result.training.value();
  std::vector<MemorySaving> savings;
  add_state_savings(result, savings);
  if (step.has_calls && train.recompute == compiler::Recompute::None) {
    savings.push_back({"train.recompute", "calls", MemoryPart::Activations});
  }
  if (step.stash_slots.size() > 1) {
    add_pipeline_savings(train, savings);
  }
  return savings;
}

std::vector<MemorySaving> rounding_savings(const Result& result) {
  const compiler::TrainSettings& train = result.run.train.value();
  std::vector<MemorySaving> savings;
  if (!has_state_on_chip(train)) {
    return savings;
  }
  // Adam's v holds squares of gradients, which underflow in half. Momentum's v does not.
  const bool is_adam = compiler::has_moments(train.optimiser);
  if ((is_adam ? train.state.m : train.state.v) == ElementType::Float) {
    savings.push_back(
        {is_adam ? "train.state.m" : "train.state.v", "half", MemoryPart::OptimiserState});
  }
  return savings;
}

std::optional<MemorySaving> saving_by_stages(const Result& result) {
  const compiler::PlaceSettings& place = result.run.place;
  const bool has_spare_chips = place.machine_chips.value_or(INT64_MAX) >= 2 * result.run.replicas;
  if (place.is_automatic() || result.training.value().chips > 1 || !has_spare_chips) {
    return std::nullopt;
  }
  return MemorySaving{"run.place", "stages", MemoryPart::Weights};
}

}  // namespace tilesim::run
