#pragma once

#include "models/compiler/planners/sparse/cell_counts.hpp"
#include "models/compiler/planners/tile_prices.hpp"

namespace tilesim::compiler::sparse {

/// Worker cycles for so many entries of a bucket. The kernels' tables assume 8-byte memory ports,
/// so the cycles that load the dense operand are rescaled to this tile's ports.
Count entries_price(const kernels::SparseKernel& kernel, const kernels::RowLoop& loop, Count batch,
                    Count entries, const TilePrices& tile);

/// Estimates a kernel's cycles on a subgroup, taking its rows to be as long as a given cell's mean.
class SubgroupPrices {
 public:
  SubgroupPrices(const Geometry& geometry, const kernels::SparseKernel& kernel, CellCount cell,
                 const TilePrices& tile)
      : m_geometry(geometry), m_kernel(kernel), m_cell(cell), m_tile(tile) {}

  Cycles price(Count entries) const;

 private:
  struct KernelCycles {
    Count supervisor = 0;  ///< In tile cycles.
    Count worker = 0;      ///< Of the slowest worker, in worker cycles.
  };

  KernelCycles cycles_on(Count rows, Count entries) const;
  Count worker_on(Count batch, Count rows, Count entries) const;
  Count slowest_by_rows(Count rows, Count entries, Count row_length) const;

  const Geometry& m_geometry;
  kernels::SparseKernel m_kernel;
  CellCount m_cell;
  const TilePrices& m_tile;
};

}  // namespace tilesim::compiler::sparse
