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
  Count place_permanently(Count size);

  /// Frees each block whose last moment is before `moment`, and calls `on_release` with its tag.
  template <class OnRelease>
  void release_dead(Count moment, const OnRelease& on_release) {
    for (; !m_live.empty() && m_live.top().last_moment < moment; m_live.pop()) {
      vacate(m_live.top().room);
      on_release(m_live.top().tag);
    }
  }

  /// The size of the arena now: the end of its furthest live block.
  Count extent() const { return m_extent; }

 private:
  struct LiveBlock {
    Interval room;
    Count last_moment = 0;
    Count tag = 0;

    bool operator>(const LiveBlock& other) const { return last_moment > other.last_moment; }
  };

  void vacate(Interval room);

  std::priority_queue<LiveBlock, std::vector<LiveBlock>, std::greater<>> m_live;
  std::vector<Interval> m_gaps;  ///< Sorted. No gap touches another, or the arena's end.
  Count m_extent = 0;
};

}  // namespace tilesim
