#include "models/program/memory/arena.hpp"

#include <algorithm>
#include <utility>

namespace tilesim {

Interval Arena::place(Count size) {
  auto best = m_gaps.end();
  for (auto gap = m_gaps.begin(); gap != m_gaps.end(); ++gap) {
    if (gap->size() >= size && (best == m_gaps.end() || gap->size() < best->size())) {
      best = gap;
    }
  }
  if (best == m_gaps.end()) {
    m_extent = checked_sum(m_extent, size);
    return {m_extent - size, m_extent};
  }
  const Count begin = std::exchange(best->begin, best->begin + size);
  if (best->size() == 0) {
    m_gaps.erase(best);
  }
  return {begin, begin + size};
}

void Arena::vacate(Interval room) {
  if (room.size() == 0) {
    return;
  }
  auto first = std::ranges::lower_bound(m_gaps, room.begin, {}, &Interval::end);
  auto last = first;
  for (; last != m_gaps.end() && last->begin <= room.end; ++last) {
    room = {std::min(room.begin, last->begin), std::max(room.end, last->end)};
  }
  first = m_gaps.erase(first, last);
  if (room.end == m_extent) {
    m_extent = room.begin;
  } else {
    m_gaps.insert(first, room);
  }
}

}  // namespace tilesim
