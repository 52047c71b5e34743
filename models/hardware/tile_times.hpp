#pragma once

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
    }
  }

  /// Null for a tile that takes no part.
  const Cycles* of(TileId tile) const {
    const auto position = static_cast<std::size_t>(index(tile) - m_first);
    return position < m_times.size() && m_times[position] != absent ? &m_times[position] : nullptr;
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
  std::vector<Cycles> m_times;
};

}  // namespace tilesim::hardware
