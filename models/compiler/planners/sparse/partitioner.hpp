#pragma once

#include "models/compiler/ops/sparse_pattern.hpp"
#include "models/compiler/planners/sparse/layer.hpp"

namespace tilesim::sparse {

/// Neighbouring entries of one row of the pattern, within one cell.
struct RowRun {
  Count row = 0;
  Interval entries;

  bool operator==(const RowRun&) const = default;
};

/// What becomes a subgroup.
struct CellRows {
  Count cell = 0;
  std::vector<RowRun> rows;

  bool operator==(const CellRows&) const = default;
};

using Bucket = std::vector<CellRows>;

/// How far entries lie from their cells, and so how far the buckets must travel.
struct Overflow {
  Xyz reach;
  std::vector<bool> has_x_distance{true};  ///< Up to `reach.x`.

  bool operator==(const Overflow&) const = default;
};

/// Deals each cell's entries to its buckets, and spills what does not fit into the nearest that
/// have room. Nothing if some entry finds none.
std::optional<std::vector<Bucket>> partition(const Pattern& pattern, const Geometry& geometry,
                                             const BucketSizes& sizes);

Overflow overflow_of(std::span<const Bucket> buckets, const Geometry& geometry);

}  // namespace tilesim::sparse
