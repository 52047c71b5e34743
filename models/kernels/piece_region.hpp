#pragma once

#include <optional>
#include <vector>

#include "models/program/region.hpp"
#include "models/tensor/piece.hpp"

namespace tilesim::kernels {

/// The elements of a variable that a piece covers. With `without_axis`, only those at the piece's
/// first index along that axis.
inline Region region_of_piece(VariableId variable, const Piece& piece,
                              std::optional<std::size_t> without_axis = {}) {
  std::vector<Loop> loops;
  for (const Level& level : levels_of(piece)) {
    if (level.axis != without_axis) {
      loops.push_back({level.count, level.stride});
    }
  }
  return Region::strided(variable, piece.offset, loops);
}

}  // namespace tilesim::kernels
