#pragma once

#include "models/compiler/planners/estimate.hpp"
#include "models/compiler/planners/reduction/plan.hpp"
#include "models/compiler/planners/tile_prices.hpp"

/// The cost models for reductions. docs/reductions.md lists the vendor's quirks.
namespace tilesim::compiler::reduction {

/// The worker cycles of a vertex, by the vendor's model and by the corrected one.
Count estimate_vertex(const kernels::ReductionTask& task, const TilePrices& tile);
Count corrected_vertex(const kernels::ReductionTask& task, const TilePrices& tile);

Breakdown corrected_cycles(const Plan& plan, const Machine& machine);

Estimate estimate(const Plan& plan, const Machine& machine, CostModel model = CostModel::Vendor);

}  // namespace tilesim::compiler::reduction
