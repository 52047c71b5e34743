#pragma once

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "models/machine/machine.hpp"

namespace tilesim::fabric {

/// The tiles' positions on the chip, which set the latency between any two. Tiles stand in columns
/// on both sides of a central spine. Consecutive ids fill a column from the spine outwards, and the
/// columns go up one side and down the other.
class Floorplan {
 public:
  /// In cycles.
  struct Position {
    Count along_spine;
    Count from_spine;
  };

  Floorplan(const ExchangeParameters& exchange, Count tiles) {
    const Count column_height = ceil_div(tiles, exchange.columns);
    m_positions.resize(tiles);
    for (Count row = 0; row < column_height; ++row) {
      const Cycles from_spine =
          exchange.base_latency + exchange.group_latency * (row / exchange.tiles_per_group);
      for (Count column = 0; column * column_height + row < tiles; ++column) {
        const Count place = std::min(column, exchange.columns - 1 - column);
        m_positions[column * column_height + row] = {(exchange.column_latency * place).count(),
                                                     from_spine.count()};
      }
    }
    m_longest_latency = std::ranges::max(m_positions, {}, &Position::along_spine).along_spine +
                        std::ranges::max(m_positions, {}, &Position::from_spine).from_spine;
  }

  Count tiles() const { return std::ssize(m_positions); }

  /// An upper bound on the latency between any two tiles, in cycles.
  Count longest_latency() const { return m_longest_latency; }

  Position position_of(TileId tile) const { return m_positions[index(tile)]; }

  /// The latency between two tiles, in cycles.
  Count latency(TileId from, TileId to) const { return latency(position_of(from), to); }
  Count latency(Position from, TileId to) const {
    const Position receiver = position_of(to);
    return receiver.from_spine + std::abs(receiver.along_spine - from.along_spine);
  }

 private:
  std::vector<Position> m_positions;
  Count m_longest_latency = 0;
};

}  // namespace tilesim::fabric
