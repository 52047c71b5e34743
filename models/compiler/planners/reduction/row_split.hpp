#pragma once

#include <span>
#include <vector>

#include "models/kernels/reduce_function.hpp"
#include "models/kernels/reduction_region.hpp"

namespace tilesim::compiler::reduction {

/// The worker cycles that PopLibs's heuristics expect a region to take. `grain` is the `grain_of`
/// the output type.
Count rough_cost(const kernels::ReductionRegion& region, Count grain);

/// The rows that a region can be split between. If it has one output, each element counts as a row.
Count splittable_rows(const kernels::ReductionRegion& region);

/// The number of pieces to cut each region's rows into, so that idle workers help with the slowest
/// regions. `least` is each region's minimum.
std::vector<Count> choose_pieces(std::span<const kernels::ReductionRegion> regions,
                                 std::span<const Count> least, Count workers, Count grain);

/// The number of rows in each piece. They are as even as possible, with the larger first. A region
/// with one output is cut in whole vectors of `lanes`, with the remainder last.
std::vector<Count> piece_rows(const kernels::ReductionRegion& region, Count pieces, Count lanes);

/// Cuts a region into pieces with these numbers of rows. They keep its output.
std::vector<kernels::ReductionRegion> split_rows(const kernels::ReductionRegion& region,
                                                 std::span<const Count> rows);

}  // namespace tilesim::compiler::reduction
