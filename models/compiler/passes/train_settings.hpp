#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "models/core/element_type.hpp"
#include "models/core/errors.hpp"

namespace tilesim::compiler {

enum class Optimiser : std::uint8_t { Sgd, Momentum, AdamW, Lamb };
inline constexpr auto optimiser_names =
    std::to_array<std::string_view>({"sgd", "momentum", "adamw", "lamb"});

enum class Recompute : std::uint8_t { None, Calls, Stages };
inline constexpr auto recompute_names =
    std::to_array<std::string_view>({"none", "calls", "stages"});

/// How a pipeline's stages take turns. `Fused` is PopART's, in which the last forward stage and
/// the first backward one are a single stage. The others are those of TensorFlow for the IPU.
enum class PipelineSchedule : std::uint8_t { Fused, Grouped, Interleaved, Sequential };
inline constexpr auto pipeline_schedule_names =
    std::to_array<std::string_view>({"fused", "grouped", "interleaved", "sequential"});

/// Where the optimiser keeps its state, and in which types.
struct StateSettings {
  bool is_remote = false;
  bool is_sharded = false;  ///< Each replica keeps and updates an equal share.
  ElementType m = ElementType::Float;
  ElementType v = ElementType::Float;

  bool operator==(const StateSettings&) const = default;
};

/// A workload's `train` keys.
struct TrainSettings {
  Origin origin{};
  Optimiser optimiser = Optimiser::Sgd;
  double learning_rate = 0.01;
  double weight_decay = 0;
  double momentum = 0.9;
  std::array<double, 2> betas{0.9, 0.999};
  double epsilon = 1e-8;
  Count accumulation = 1;  ///< The number of micro-batches in a step.
  Recompute recompute = Recompute::None;
  PipelineSchedule pipeline = PipelineSchedule::Fused;
  StateSettings state{};
  bool is_v_stated = false;  ///< The user has stated the type of v.

  /// Whether the settings allow momentum's v to be kept in the weight's accumulator.
  bool shares_accumulator() const {
    return optimiser == Optimiser::Momentum && !is_v_stated && !state.is_remote &&
           !state.is_sharded;
  }
};

}  // namespace tilesim::compiler
