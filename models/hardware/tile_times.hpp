#pragma once

#include <optional>
#include <vector>

#include "models/core/units.hpp"

namespace tilesim {

/// How long a step keeps each of the tiles that take part in it.
class TileTimes {
 public:
  /// Null for a tile that takes no part.
  const Cycles* of(TileId tile) const {
    const auto position = static_cast<std::size_t>(index(tile) - m_first);
    return position < m_times.size() && m_times[position] != absent ? &m_times[position] : nullptr;
  }

  /// Tiles are added in ascending order.
  void add(TileId tile, Cycles time) {
    if (m_times.empty()) {
      m_first = index(tile);
    }
    m_times.resize(index(tile) - m_first, absent);
    m_times.push_back(time);
  }

 private:
  static constexpr Cycles absent{-1};

  Count m_first = 0;
  std::vector<Cycles> m_times;
};

}  // namespace tilesim
