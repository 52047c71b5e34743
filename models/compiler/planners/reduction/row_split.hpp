#pragma once

#include <span>
#include <vector>

#include "models/kernels/reduce_function.hpp"
#include "models/kernels/reduction_region.hpp"

namespace tilesim::reduction {

/// The cycles that the vendor's heuristics expect of a region. `grain` is the output type's.
Count rough_cost(const ReductionRegion& region, Count grain);

/// What splitting counts as rows: for a single output, every element is one.
Count splittable_rows(const ReductionRegion& region);

/// How many pieces to cut each region's rows into, so that idle workers share the slowest.
/// `least` gives the pieces that each needs in any case.
std::vector<Count> choose_pieces(std::span<const ReductionRegion> regions,
                                 std::span<const Count> least, Count workers, Count grain);

/// The rows of each piece: even, with extras first. A single output's rows go in whole vectors of
/// `lanes`, with the fraction last.
std::vector<Count> piece_rows(const ReductionRegion& region, Count pieces, Count lanes);

/// Cuts a region into pieces with these numbers of rows. They keep its output.
std::vector<ReductionRegion> split_rows(const ReductionRegion& region, std::span<const Count> rows);

}  // namespace tilesim::reduction
