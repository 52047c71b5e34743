#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "models/tensor/interval.hpp"

namespace tilesim {

/// A best-fit allocator for one end of a tile's memory. Each block takes the smallest gap that
/// fits, and the first of equal ones. Its cost grows with the number of gaps, which is small, and
/// not with the number of blocks.
class Arena {
 public:
  /// Allocates a block that lives until `last_moment`. Returns its offset from the arena's base.
  Count place(Count size, Count last_moment, Count tag);

  /// Allocates a block that is never freed.
  Count settle(Count size);

  /// Frees each block whose last moment is before `moment`, and calls `on_release` with its tag.
  template <class OnRelease>
  void release_dead(Count moment, const OnRelease& on_release) {
    for (; !m_residents.empty() && m_residents.top().last_moment < moment; m_residents.pop()) {
      vacate(m_residents.top().room);
      on_release(m_residents.top().tag);
    }
  }

  /// The size of the arena now: the end of its furthest live block.
  Count extent() const { return m_extent; }

 private:
  struct Resident {
    Interval room;
    Count last_moment = 0;
    Count tag = 0;

    bool operator>(const Resident& other) const { return last_moment > other.last_moment; }
  };

  void vacate(Interval room);

  std::priority_queue<Resident, std::vector<Resident>, std::greater<>> m_residents;
  std::vector<Interval> m_gaps;  ///< Sorted. No gap touches another, or the arena's end.
  Count m_extent = 0;
};

}  // namespace tilesim
