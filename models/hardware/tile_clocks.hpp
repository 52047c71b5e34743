#pragma once

#include <span>
#include <vector>

#include "models/hardware/profile.hpp"

namespace tilesim::hardware {

/// The local clocks of a chip's tiles, and the cycles that each tile has spent in each state. They
/// lie side by side, so that a statement can advance all of them in one pass.
struct TileClocks {
  explicit TileClocks(Count tiles) : now(tiles), spent(tiles) {}

  std::span<Cycles> now_of(TileSet tiles) {
    return std::span(now).subspan(index(tiles.first), tiles.size);
  }
  std::span<StateCycles> spent_of(TileSet tiles) {
    return std::span(spent).subspan(index(tiles.first), tiles.size);
  }

  std::vector<Cycles> now;
  std::vector<StateCycles> spent;
};

}  // namespace tilesim::hardware
