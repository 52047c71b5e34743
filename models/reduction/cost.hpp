#pragma once

#include "models/planning/estimate.hpp"
#include "models/reduction/plan.hpp"

/// The vendor's cost model for reductions, quirks included. docs/reductions.md lists them.
namespace tilesim::reduction {

/// Worker cycles.
Count estimate_vertex(const ReductionTask& task);

Estimate estimate(const Plan& plan, const Machine& machine);

}  // namespace tilesim::reduction
