#pragma once

#include <map>

#include "models/compiler/ops/sparse_pattern.hpp"
#include "models/compiler/planners/sparse/layer.hpp"

namespace tilesim::compiler::sparse {

struct CellCount {
  Count entries = 0;
  Count rows = 0;  ///< The rows that have entries.

  bool operator==(const CellCount&) const = default;
};

/// Counts a pattern's entries in each cell, for any partition into at most `tiles` cells. It scans
/// the pattern once for each cell width, and keeps prefix sums.
class CellCounts {
 public:
  CellCounts(const Pattern& pattern, Count tiles) : m_pattern(pattern), m_tiles(tiles) {}

  /// Indexed by the cell's number.
  std::vector<CellCount> of(const Geometry& geometry);

 private:
  /// For each row at which a cell may end, the counts of all the rows above it, in each column of
  /// cells.
  using Sums = std::map<Count, std::vector<CellCount>>;

  Sums sums_for(Count width) const;

  const Pattern& m_pattern;
  Count m_tiles;
  std::map<Count, Sums> m_by_width;
};

/// The expected number of distinct values among so many uniform draws from `values` values.
Count expected_distinct(Count values, Count draws);

/// An estimate of the overflow: the entries that do not fit their own cell's buckets.
struct Spill {
  Xyz reach{};  ///< How many offsets propagation visits along x and y. z is unused.
  Count entries = 0;
  Count subgroups = 0;  ///< The subgroups that hold those entries.
  Count largest = 0;    ///< The entries of the largest such subgroup.
};

/// Assumes that each cell's excess goes to the nearest cells of its group that have room. The
/// partitioner moves whole rows where it can, which this ignores.
Spill expected_spill(std::span<const CellCount> cells, const Xyz& partition, Count bucket_entries);

}  // namespace tilesim::compiler::sparse
