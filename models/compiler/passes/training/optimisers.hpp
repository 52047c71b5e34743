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

/// Whether momentum's v is kept in an accumulator of this type. v is many times larger than a
/// micro-batch's gradient, so adding to it in half is accurate only for a few micro-batches.
inline bool keeps_v_in_accumulator(const TrainSettings& train, ElementType accumulator) {
  constexpr Count most_micro_batches_in_half = 8;
  return train.shares_accumulator() &&
         (accumulator != ElementType::Half || train.accumulation <= most_micro_batches_in_half);
}

/// The inputs of one weight's update.
struct UpdateInputs {
  ValueId weight{};
  ValueId gradient{};          ///< The sum of this replica's gradients.
  double gradient_factor = 1;  ///< See `Training::gradient_factor`.
  ReplicaGroup group{};        ///< The replicas that hold the same weight.
  BiasCorrection correction{};
  bool has_accumulator = false;  ///< The chip that updates the weight has an accumulator for it.
};

struct UpdateResults {
  ValueId weight{};
  /// The accumulator's value for the next step. Empty if that is zeros.
  std::optional<ValueId> accumulator{};
};

/// Adds the ops that reduce the gradient and update the optimiser's state.
UpdateResults add_weight_update(UpdateWriter& writer, const UpdateInputs& inputs,
                                const RunSettings& run);

}  // namespace tilesim::compiler
