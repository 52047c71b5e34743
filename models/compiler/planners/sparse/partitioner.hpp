#pragma once

#include "models/compiler/ops/sparse_pattern.hpp"
#include "models/compiler/planners/sparse/layer.hpp"

namespace tilesim::compiler::sparse {

/// Neighbouring entries of one row of the pattern, within one cell.
struct RowRun {
  Count row = 0;
  Interval entries;

  bool operator==(const RowRun&) const = default;
};

/// The rows of one cell that lie in one bucket. They are encoded as a subgroup.
struct CellRows {
  Count cell = 0;
  std::vector<RowRun> rows;

  bool operator==(const CellRows&) const = default;
};

using Bucket = std::vector<CellRows>;

/// PopLibs's overflow info: how far entries are stored from their own cells, and so how far
/// propagation must go.
struct Overflow {
  Xyz reach;                               ///< The trip count of each propagation loop.
  std::vector<bool> has_x_distance{true};  ///< By distance along x: whether any entry has it.

  /// How many other cells' buckets each tile must see.
  Count visits() const;

  bool operator==(const Overflow&) const = default;
};

/// Divides each cell's entries among its buckets, and spills what does not fit into the nearest
/// buckets that have room. Returns nothing if some entry fits nowhere.
std::optional<std::vector<Bucket>> partition(const Pattern& pattern, const Geometry& geometry,
                                             const BucketSizes& sizes);

Overflow overflow_of(std::span<const Bucket> buckets, const Geometry& geometry);

}  // namespace tilesim::compiler::sparse
