#pragma once

#include "models/sparse/cell_counts.hpp"

namespace tilesim::sparse {

/// What a kernel is expected to take over a subgroup whose rows are as long as a given cell's.
class SubgroupPrices {
 public:
  SubgroupPrices(const Geometry& geometry, const SparseKernel& kernel, CellCount cell,
                 const TileParameters& tile)
      : m_geometry(geometry), m_kernel(kernel), m_cell(cell), m_tile(tile) {}

  Cycles price(Count entries) const;

 private:
  struct Effort {
    Count supervisor = 0;  ///< In clocks.
    Count worker = 0;      ///< The slowest one's own cycles.
  };

  Effort effort_on(Count rows, Count entries) const;
  Count worker_on(Count batch, Count rows, Count entries) const;
  Count slowest_by_rows(Count rows, Count entries, Count row_length) const;

  const Geometry& m_geometry;
  SparseKernel m_kernel;
  CellCount m_cell;
  const TileParameters& m_tile;
};

}  // namespace tilesim::sparse
