#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/compiler/planners/static_sparse/matrix.hpp"

namespace tilesim::compiler::static_sparse {

/// A candidate of the planner's search: the most parts of the batch, and the most bands of columns.
struct Split {
  Count parts = 1;
  Count bands = 1;

  bool operator==(const Split&) const = default;
};

/// Neighbouring columns, and their entries. Both are positions in the order of a Matrix's columns.
struct Band {
  Interval columns;
  Interval entries;

  bool operator==(const Band&) const = default;
};

/// A range of the batch, and the tiles that multiply the whole matrix by it.
struct Part {
  Interval batch;
  Interval tiles;  ///< Positions among the layer's tiles.

  bool operator==(const Part&) const = default;
};

/// A division of the batch into parts, and of the columns into bands. All the parts but the last
/// have the same size and the same number of tiles.
struct Partition {
  Split split;
  std::vector<Part> parts;
  std::vector<Band> bands;
};

/// Sweeps the columns, and closes a band once it has its even share of the entries. So there may be
/// fewer bands than `most`.
std::vector<Band> bands_of(const Matrix& matrix, Count most);

/// Divides the batch, padded to whole grains, into parts. Each gets whole pairs of tiles, and an
/// odd tile goes to the last. Empty if the last part would have no grains or no tiles.
std::optional<std::vector<Part>> parts_of(Count batch, Count grain, Count parts, Count tiles);

/// The number of tiles that each band gets, out of one part's `tiles`. Empty if the last band would
/// get none.
std::optional<std::vector<Count>> tiles_by_band(std::span<const Band> bands, Count tiles);

}  // namespace tilesim::compiler::static_sparse
