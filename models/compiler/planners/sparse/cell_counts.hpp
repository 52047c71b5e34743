#pragma once

#include <map>

#include "models/compiler/ops/sparse_pattern.hpp"
#include "models/compiler/planners/sparse/layer.hpp"

namespace tilesim::sparse {

struct CellCount {
  Count entries = 0;
  Count rows = 0;  ///< That have any.

  bool operator==(const CellCount&) const = default;
};

/// How a pattern falls into the cells of any partition of at most `tiles` cells. It passes over
/// the pattern once for each width of cell.
class CellCounts {
 public:
  CellCounts(const Pattern& pattern, Count tiles) : m_pattern(pattern), m_tiles(tiles) {}

  /// By cell.
  std::vector<CellCount> of(const Geometry& geometry);

 private:
  /// By each row at which a cell may end: the counts above it, for each column of cells.
  using Sums = std::map<Count, std::vector<CellCount>>;

  Sums sums_for(Count width) const;

  const Pattern& m_pattern;
  Count m_tiles;
  std::map<Count, Sums> m_by_width;
};

/// How many of some places are hit by so many random throws.
Count places_hit(Count places, Count throws);

/// Where the entries go that their own cells cannot hold.
struct Spill {
  Xyz reach{};  ///< The positions round each ring that are visited. Only x and y count.
  Count entries = 0;
  Count subgroups = 0;  ///< That hold them.
  Count largest = 0;    ///< The entries of one of those, at most.
};

/// Takes spills to flow round the rings into the nearest room. It ignores that they go row by row.
Spill expected_spill(std::span<const CellCount> cells, const Xyz& partition, Count bucket_entries);

}  // namespace tilesim::sparse
