#pragma once

#include <cstdint>
#include <vector>

#include "models/hardware/trace.hpp"

namespace tilesim {

/// For each of some rows, how many cycles of the periods added to it fall in each bin of time. The
/// bins widen to cover all the periods, and adding one costs the same however long it is.
class Occupancy {
 public:
  /// `bins` is a power of two.
  Occupancy(Count rows, Count bins) : m_bins(bins), m_edges(rows * bins) {}

  void add(Count row, Period time);
  void cover(Cycles end);

  Cycles bin_cycles() const { return Cycles(Count{1} << m_shift); }
  std::vector<Cycles> of(Count row) const;

 private:
  /// The beginnings in one bin, less the ends. The sums may wrap, since their differences fit.
  struct Edges {
    std::uint64_t count = 0;
    std::uint64_t times = 0;
  };

  Count m_bins;
  int m_shift = 0;
  std::vector<Edges> m_edges;  ///< By row, then by bin.
};

}  // namespace tilesim
