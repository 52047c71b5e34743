#pragma once

#include "models/compiler/planners/planner.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"

namespace tilesim::compiler::conv {

/// Adds a convolution's bias to its result, in place.
class Bias {
 public:
  /// Extends the plan of a convolution with the bias as a third input, and a last phase that adds
  /// it. `result` is the type of the convolution's result.
  Bias(OpPlan& convolution, const TensorType& result, const PlanTarget& target);

  Tensor lower(const Tensor& result, const Tensor& bias, StorageId storage, Builder& builder) const;

 private:
  pointwise::PhaseNames m_phases{"bias", "bias"};
  pointwise::Plan m_plan;
};

}  // namespace tilesim::compiler::conv
