#pragma once

#include <algorithm>
#include <vector>

#include "models/program/variable.hpp"

namespace tilesim {

/// Room that is counted from one end of a tile's memory. Each newcomer takes the tightest gap.
class Arena {
 public:
  struct Resident {
    Count begin = 0;
    Count end = 0;
    Count last_moment = 0;
    Count tag = 0;
  };

  /// Returns how far from the arena's own end the room begins.
  Count place(Count size, Count alignment, Count last_moment, Count tag) {
    auto best = m_residents.end();
    Count best_gap = INT64_MAX;
    const auto start_before = [&](auto resident) {
      return round_up(resident == m_residents.begin() ? m_floor : std::prev(resident)->end,
                      alignment);
    };
    for (auto resident = m_residents.begin(); resident != m_residents.end(); ++resident) {
      const Count gap = resident->begin - start_before(resident);
      if (gap >= size && gap < best_gap) {
        best = resident;
        best_gap = gap;
      }
    }
    const Count begin = start_before(best);
    m_residents.insert(best, {begin, checked_sum(begin, size), last_moment, tag});
    m_first_death = std::min(m_first_death, last_moment);
    return begin;
  }

  /// The same for good. It comes before any that `place` makes.
  Count settle(Count size, Count alignment) {
    const Count begin = round_up(m_floor, alignment);
    m_floor = checked_sum(begin, size);
    return begin;
  }

  /// Calls `on_release` with the tag of each resident whose last moment is before this one.
  template <class OnRelease>
  void release_dead(Count moment, const OnRelease& on_release) {
    if (moment <= m_first_death) {
      return;
    }
    m_first_death = INT64_MAX;
    std::erase_if(m_residents, [&](const Resident& resident) {
      const bool is_dead = resident.last_moment < moment;
      if (is_dead) {
        on_release(resident.tag);
      } else {
        m_first_death = std::min(m_first_death, resident.last_moment);
      }
      return is_dead;
    });
  }

  /// How far it reaches now.
  Count extent() const { return m_residents.empty() ? m_floor : m_residents.back().end; }

 private:
  std::vector<Resident> m_residents;  ///< In order, beyond those that are settled.
  Count m_floor = 0;
  Count m_first_death = INT64_MAX;
};

}  // namespace tilesim
