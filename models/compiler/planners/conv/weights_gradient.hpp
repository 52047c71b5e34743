#pragma once

#include "models/compiler/planners/conv/choice.hpp"
#include "models/compiler/planners/planner.hpp"

namespace tilesim::compiler::conv {

/// The plans for the gradient of a convolution's weights, as a dense product. The batch and the
/// positions flatten into k. The window's taps and the input channels make up m.
PlanCandidates weights_gradient_candidates(const Problem& problem, const PlanRequest& request,
                                           const PlanTarget& target);

}  // namespace tilesim::compiler::conv
