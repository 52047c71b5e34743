#pragma once

#include <cstdint>
#include <vector>

#include "models/hardware/trace.hpp"

namespace tilesim::hardware {

/// A histogram of busy cycles over time, with several rows, for charts of a run of unknown length.
/// The bins widen as the run grows, and adding a period takes constant time.
class Occupancy {
 public:
  /// `bins` is a power of two.
  Occupancy(Count rows, Count bins) : m_bins(bins), m_edges(rows * bins) {}

  void add(Count row, Period time);
  void cover(Cycles end);

  Cycles bin_cycles() const { return Cycles(Count{1} << m_shift); }
  std::vector<Cycles> of(Count row) const;

 private:
  /// The count and the summed times of the periods that begin in a bin, minus those that end in it.
  /// The sums may wrap around, since only their differences are used.
  struct Edges {
    std::uint64_t count = 0;
    std::uint64_t times = 0;
  };

  Count m_bins;
  int m_shift = 0;
  std::vector<Edges> m_edges;  ///< By row, then by bin.
};

}  // namespace tilesim::hardware
