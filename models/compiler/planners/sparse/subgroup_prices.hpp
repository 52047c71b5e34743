#pragma once

#include "models/compiler/planners/sparse/cell_counts.hpp"
#include "models/compiler/planners/tile_prices.hpp"

namespace tilesim::sparse {

/// Worker cycles for so many entries of a bucket. The kernels' tables are for 8-byte ports, so the
/// part of an entry's figure that streams the dense operand is priced again for this tile.
Count entries_price(const SparseKernel& kernel, const RowLoop& loop, Count batch, Count entries,
                    const TilePrices& tile);

/// What a kernel is expected to take over a subgroup whose rows are as long as a given cell's.
class SubgroupPrices {
 public:
  SubgroupPrices(const Geometry& geometry, const SparseKernel& kernel, CellCount cell,
                 const TilePrices& tile)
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
  const TilePrices& m_tile;
};

}  // namespace tilesim::sparse
