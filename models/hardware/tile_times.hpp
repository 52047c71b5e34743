#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "models/core/units.hpp"

namespace tilesim::hardware {

/// The cycles that each participating tile spends on one action.
class TileTimes {
 public:
  TileTimes() = default;
  explicit TileTimes(std::span<const std::optional<Cycles>> by_tile) {
    for (; !by_tile.empty() && !by_tile.front(); ++m_first) {
      by_tile = by_tile.subspan(1);
    }
    while (!by_tile.empty() && !by_tile.back()) {
      by_tile = by_tile.first(by_tile.size() - 1);
    }
    m_times.reserve(by_tile.size());
    for (const std::optional<Cycles>& time : by_tile) {
      m_times.push_back(time.value_or(absent));
      m_longest = std::max(m_longest, m_times.back());
    }
  }

  /// Null for a tile that takes no part.
  const Cycles* of(TileId tile) const {
    const auto position = static_cast<std::size_t>(index(tile) - m_first);
    return position < m_times.size() && m_times[position] != absent ? &m_times[position] : nullptr;
  }

  bool empty() const { return m_times.empty(); }
  Cycles longest() const { return m_longest; }

  /// Whether any of these tiles takes part.
  bool has_any_of(TileSet tiles) const {
    const Count end = std::min(index(tiles.first) + tiles.size, m_first + std::ssize(m_times));
    for (Count tile = std::max(index(tiles.first), m_first); tile < end; ++tile) {
      if (m_times[tile - m_first] != absent) {
        return true;
      }
    }
    return false;
  }

  /// Calls `visit` with the number and the time of each tile that takes part.
  template <class Visit>
  void for_each(const Visit& visit) const {
    Count tile = m_first;
    for (const Cycles time : m_times) {
      if (time != absent) {
        visit(tile, time);
      }
      ++tile;
    }
  }

  /// The times of all the tiles that take part.
  std::vector<Cycles> all() const {
    std::vector<Cycles> times = m_times;
    std::erase(times, absent);
    return times;
  }

 private:
  static constexpr Cycles absent{-1};

  Count m_first = 0;
  Cycles m_longest;
  std::vector<Cycles> m_times;
};

}  // namespace tilesim::hardware
