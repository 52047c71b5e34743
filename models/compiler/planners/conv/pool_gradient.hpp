#pragma once

#include "models/compiler/planners/conv/choice.hpp"
#include "models/compiler/planners/planner.hpp"

namespace tilesim::compiler::conv {

/// The plans for the gradient of a pool. Each tile has a brick of the image, and fetches the
/// windows that touch it, so that nothing is summed across tiles.
PlanCandidates pool_gradient_candidates(const Problem& problem, const PlanTarget& target);

}  // namespace tilesim::compiler::conv
