#pragma once

#include "models/compiler/passes/training/update_writer.hpp"

namespace tilesim::compiler {

/// Adam's bias correction in step t, folded into two scalars:
/// m̂ / (√v̂ + ε) = factor · m / (√v + epsilon).
struct BiasCorrection {
  ValueId factor{};
  ValueId epsilon{};
};

/// Adds the ops that advance the correction by one step.
BiasCorrection add_bias_correction(UpdateWriter& writer, const TrainSettings& train);

constexpr bool has_moments(Optimiser optimiser) {
  return optimiser == Optimiser::AdamW || optimiser == Optimiser::Lamb;
}

/// Whether momentum's v lies in an accumulator of this type. v is many times a micro-batch's
/// gradient, so in half it would swallow the gradients of all but a few.
inline bool keeps_v_in_accumulator(const TrainSettings& train, ElementType accumulator) {
  constexpr Count most_micro_batches_in_half = 8;
  return train.shares_accumulator() &&
         (accumulator != ElementType::Half || train.accumulation <= most_micro_batches_in_half);
}

/// What one weight's update starts from.
struct UpdateInputs {
  ValueId weight{};
  ValueId gradient{};          ///< This replica's sum.
  double gradient_factor = 1;  ///< As in `Training`.
  ReplicaGroup group{};        ///< The replicas that hold the same weight.
  BiasCorrection correction{};
  bool has_accumulator = false;  ///< On the chip that updates it.
};

struct UpdateResults {
  ValueId weight{};
  std::optional<ValueId> accumulator{};  ///< What the next step starts from, unless that is zeros.
};

/// Adds the ops that reduce the gradient and update the optimiser's state.
UpdateResults add_weight_update(UpdateWriter& writer, const UpdateInputs& inputs,
                                const RunSettings& run);

}  // namespace tilesim::compiler
