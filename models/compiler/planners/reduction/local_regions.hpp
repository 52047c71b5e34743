#pragma once

#include "models/compiler/planners/reduction/columns.hpp"

namespace tilesim::compiler::reduction {

/// A region of one tile's input. Its columns are known, but its output is not yet assigned.
struct LocalRegion {
  Placement placement;
  kernels::ReductionRegion region;
};

/// Collects each tile's patterns into regions, sorted by tile and then by column. Neighbouring
/// columns with the same layout share a region, whose partials are regular if strides can describe
/// them.
std::vector<LocalRegion> local_regions(const PlanBuilder& builder,
                                       std::vector<PartialsPattern> patterns);

}  // namespace tilesim::compiler::reduction
