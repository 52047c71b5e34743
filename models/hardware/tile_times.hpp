#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/core/units.hpp"

namespace tilesim {

/// How long an action keeps each of the tiles that take part in it. Copies share the figures.
class TileTimes {
 public:
  /// Null for a tile that takes no part.
  const Cycles* of(TileId tile) const {
    const auto position = static_cast<std::size_t>(index(tile) - m_first);
    return position < m_times.size() && m_times[position] != absent ? &m_times[position] : nullptr;
  }

  /// Tiles are added in ascending order, before any copy is made.
  void add(TileId tile, Cycles time) {
    if (!m_storage) {
      m_storage = std::make_shared<std::vector<Cycles>>();
      m_first = index(tile);
    }
    m_storage->resize(index(tile) - m_first, absent);
    m_storage->push_back(time);
    m_times = *m_storage;
  }

 private:
  static constexpr Cycles absent{-1};

  Count m_first = 0;
  std::span<const Cycles> m_times;
  std::shared_ptr<std::vector<Cycles>> m_storage;
};

}  // namespace tilesim
