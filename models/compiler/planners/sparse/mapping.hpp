#pragma once

#include <array>

#include "models/core/count.hpp"

namespace tilesim::compiler::sparse {

/// A number for each dimension of a layer, in the order groups, x, y, z.
using PerDimension = std::array<Count, 4>;

/// The order in which a pass lays its partitions over consecutive tiles. It is PopLibs's
/// partition-to-PN mapping, where a PN (processing node) is a tile.
struct Mapping {
  /// Each dimension's rank. The index of the dimension with rank 0 varies slowest.
  PerDimension ranks{};

  /// How many tiles lie between neighbouring partitions of each dimension, given how many
  /// partitions each has. It is 0 for a dimension that is not split.
  PerDimension tile_strides(const PerDimension& partitions) const;

  bool operator==(const Mapping&) const = default;
};

}  // namespace tilesim::compiler::sparse
