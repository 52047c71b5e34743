#pragma once

#include <vector>

#include "models/tensor/interval.hpp"

namespace tilesim {

/// A best-fit allocator for one end of a tile's memory. Each block takes the smallest gap that
/// fits, and the first of equal ones. Its cost grows with the number of gaps, which is small, and
/// not with the number of blocks.
class Arena {
 public:
  /// Allocates a block, and returns its offsets from the arena's base.
  Interval place(Count size);
  void vacate(Interval room);

  /// The size of the arena now: the end of its furthest live block.
  Count extent() const { return m_extent; }

 private:
  std::vector<Interval> m_gaps;  ///< Sorted. No gap touches another, or the arena's end.
  Count m_extent = 0;
};

}  // namespace tilesim
