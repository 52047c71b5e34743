#pragma once

#include "models/compiler/planners/reduction/columns.hpp"

namespace tilesim::reduction {

/// A region that has a place among the columns, and as yet no output.
struct LocalRegion {
  Placement placement;
  ReductionRegion region;
};

/// Collects each tile's patches into regions, by tile and then by column. Columns that lie alike
/// share a region, and it is regular wherever strides can describe it.
std::vector<LocalRegion> local_regions(const Draft& draft, std::vector<Patch> patches);

}  // namespace tilesim::reduction
