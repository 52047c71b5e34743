#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "models/tensor/interval.hpp"

namespace tilesim {

/// Room that is counted from one end of a tile's memory. Each newcomer takes the tightest gap, and
/// of equal ones the first. The work follows the gaps, which are few, and not the residents.
class Arena {
 public:
  /// Returns how far from the arena's own end the room begins.
  Count place(Count size, Count last_moment, Count tag);

  /// The same for good.
  Count settle(Count size);

  /// Calls `on_release` with the tag of each resident whose last moment is before this one.
  template <class OnRelease>
  void release_dead(Count moment, const OnRelease& on_release) {
    for (; !m_residents.empty() && m_residents.top().last_moment < moment; m_residents.pop()) {
      vacate(m_residents.top().room);
      on_release(m_residents.top().tag);
    }
  }

  /// How far it reaches now.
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
  std::vector<Interval> m_gaps;  ///< In order. None touches another, or the extent.
  Count m_extent = 0;
};

}  // namespace tilesim
