#include "models/hardware/occupancy.hpp"

#include <utility>

namespace tilesim::hardware {

void Occupancy::cover(Cycles end) {
  for (; (end.count() >> m_shift) >= m_bins; ++m_shift) {
    for (Count i = 0; i < std::ssize(m_edges); ++i) {
      const Edges narrow = std::exchange(m_edges[i], {});
      Edges& wide = m_edges[i - i % m_bins + i % m_bins / 2];
      wide = {wide.count + narrow.count, wide.times + narrow.times};
    }
  }
}

void Occupancy::add(Count row, Period time) {
  cover(time.end);
  Edges& first = m_edges[row * m_bins + (time.begin.count() >> m_shift)];
  first = {first.count + 1, first.times + time.begin.count()};
  Edges& last = m_edges[row * m_bins + (time.end.count() >> m_shift)];
  last = {last.count - 1, last.times - time.end.count()};
}

/// By time t, a period that began at b has contributed t - b cycles, minus t - e if it ended at e.
std::vector<Cycles> Occupancy::of(Count row) const {
  std::vector<Cycles> bins;
  Edges so_far;
  std::uint64_t before = 0;
  for (Count bin = 0; bin < m_bins; ++bin) {
    const Edges& own = m_edges[row * m_bins + bin];
    so_far = {so_far.count + own.count, so_far.times + own.times};
    const std::uint64_t bin_end = static_cast<std::uint64_t>(bin + 1) << m_shift;
    const std::uint64_t by_then = so_far.count * bin_end - so_far.times;
    bins.emplace_back(static_cast<Count>(by_then - std::exchange(before, by_then)));
  }
  return bins;
}

}  // namespace tilesim::hardware
