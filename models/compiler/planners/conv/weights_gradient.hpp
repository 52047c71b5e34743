#pragma once

#include "models/compiler/planners/conv/choice.hpp"
#include "models/compiler/planners/planner.hpp"

namespace tilesim::compiler::conv {

/// The plans for the gradient of a layer's weights, as a dense product. The batch and the positions
/// flatten into k, and the window's taps expand into m, beside the input channels.
PlanCandidates weights_gradient_candidates(const Problem& problem, const PlanRequest& request,
                                           const PlanTarget& target);

}  // namespace tilesim::compiler::conv
