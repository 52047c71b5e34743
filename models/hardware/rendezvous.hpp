#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "models/core/units.hpp"

namespace tilesim {

/// Numbered points that every tile of a set passes in order, each at its own pace. A point is
/// remembered only until the last tile has passed it.
template <class Record>
class Rendezvous {
 public:
  explicit Rendezvous(Count tiles) : m_tiles(tiles), m_ring(1) {}

  /// Lets `update` edit the point's record. Returns the record when this tile was the last.
  template <class Update>
  std::optional<Record> pass(Count point, const Update& update) {
    if (point - m_complete >= std::ssize(m_ring)) {
      grow();
    }
    Point& entry = at(point);
    update(entry.record);
    if (++entry.passed < m_tiles) {
      return std::nullopt;
    }
    ++m_complete;
    return std::exchange(entry, {}).record;
  }

  /// How many tiles have passed a point that the last one has not.
  Count passed(Count point) const { return m_ring[slot_of(point)].passed; }

 private:
  struct Point {
    Record record{};
    Count passed = 0;
  };

  /// The ring's size is a power of two.
  std::size_t slot_of(Count point) const { return point & (std::ssize(m_ring) - 1); }
  Point& at(Count point) { return m_ring[slot_of(point)]; }

  void grow() {
    std::vector<Point> old = std::exchange(m_ring, std::vector<Point>(2 * m_ring.size()));
    for (Count point = m_complete; point < m_complete + std::ssize(old); ++point) {
      at(point) = old[point & (std::ssize(old) - 1)];
    }
  }

  Count m_tiles;
  Count m_complete = 0;
  std::vector<Point> m_ring;
};

}  // namespace tilesim
