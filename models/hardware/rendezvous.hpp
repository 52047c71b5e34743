#pragma once

#include <utility>
#include <vector>

#include "models/core/count.hpp"

namespace tilesim::hardware {

/// Combines one record from all the tiles of a set at each numbered point, such as a sync. Tiles
/// pass the points in order but at their own pace, so records wait in a ring buffer until the last
/// tile has passed.
template <class Record>
class Rendezvous {
 public:
  explicit Rendezvous(Count tiles) : m_tiles(tiles), m_ring(1) {}

  /// Lets `update` edit the point's record. The last tile to pass then hands it to `finish`.
  template <class Update, class Finish>
  void pass(Count point, const Update& update, const Finish& finish) {
    if (point - m_complete > m_mask) [[unlikely]] {
      grow();
    }
    Point& entry = m_ring[point & m_mask];
    update(entry.record);
    if (++entry.passed == m_tiles) [[unlikely]] {
      ++m_complete;
      finish(std::exchange(entry, {}).record);
    }
  }

  /// How many tiles have passed a point that is not yet complete.
  Count passed(Count point) const { return m_ring[point & m_mask].passed; }

 private:
  struct Point {
    Record record{};
    Count passed = 0;
  };

  [[gnu::noinline]] void grow() {
    const std::vector<Point> old = std::exchange(m_ring, std::vector<Point>(2 * m_ring.size()));
    const Count old_mask = std::exchange(m_mask, std::ssize(m_ring) - 1);
    for (Count point = m_complete; point < m_complete + std::ssize(old); ++point) {
      m_ring[point & m_mask] = old[point & old_mask];
    }
  }

  Count m_tiles;
  Count m_complete = 0;
  Count m_mask = 0;  ///< The ring's size, a power of two, less one.
  std::vector<Point> m_ring;
};

}  // namespace tilesim::hardware
