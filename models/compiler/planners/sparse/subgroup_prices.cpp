#include "models/compiler/planners/sparse/subgroup_prices.hpp"

#include <cmath>

namespace tilesim::compiler::sparse {

Count entries_price(const kernels::SparseKernel& kernel, const kernels::RowLoop& loop, Count batch,
                    Count entries, const TilePrices& tile) {
  const Count tabled = checked_product(entries, loop.item);
  const Count multiply_adds = checked_product(entries, kernel.block * kernel.block * batch);
  if (kernel.block > 1 && !kernels::is_weight_gradient(kernel.method)) {
    const Count vectors = entries * batch * kernels::block_streaming_cycles(kernel);
    return tabled - vectors +
           std::max(tile.loading(vectors * vector_word_bytes),
                    tile.multiplying(kernel.matrix_mode(), multiply_adds));
  }
  const Count bytes = checked_product(multiply_adds, size_of(kernel.data));
  return tabled - bytes / vector_word_bytes + tile.streaming(bytes);
}

Count SubgroupPrices::worker_on(Count batch, Count rows, Count entries) const {
  const kernels::RowLoop loop = kernels::executed_loop(m_kernel, batch);
  return loop.entry + rows * loop.row + entries_price(m_kernel, loop, batch, entries, m_tile);
}

/// The cycles of the slowest worker, when workers take whole rows. With many rows it is taken to
/// have half a row more than an even share. With few, its entries are taken to be one standard
/// deviation above the mean.
Count SubgroupPrices::slowest_by_rows(Count rows, Count entries, Count row_length) const {
  const Count workers = m_tile.workers();
  if (rows > 2 * workers) {
    return worker_on(m_geometry.extent().z, ceil_div(rows, workers),
                     ceil_div(entries, workers) + row_length / 2);
  }
  Count slowest = 0;
  for (const kernels::GridPart& part : kernels::grid_split(rows, m_geometry.per_tile.z, workers)) {
    const Count mean = part.rows.size() * row_length;
    const auto deviation = static_cast<Count>(std::sqrt(static_cast<double>(mean)));
    slowest = std::max(slowest, worker_on(part.columns.size() * m_geometry.batch_grain,
                                          part.rows.size(), std::min(mean + deviation, entries)));
  }
  return slowest;
}

SubgroupPrices::KernelCycles SubgroupPrices::cycles_on(Count rows, Count entries) const {
  const Count batch = m_geometry.extent().z;
  const Count workers = m_tile.workers();
  switch (m_kernel.method) {
    case kernels::SparseMethod::Forward:
      return {0, slowest_by_rows(rows, entries, m_cell.entries / m_cell.rows)};
    case kernels::SparseMethod::GradA: {
      const Count columns = expected_distinct(m_geometry.per_tile.y, entries);
      return {0, slowest_by_rows(columns, entries, entries / columns)};
    }
    case kernels::SparseMethod::Transpose: {
      // The workers share each row, so a row's length is rounded up to a multiple of their number.
      const Count turns = (entries + rows * (workers - 1) / 2) / workers;
      return {0, worker_on(batch, rows, std::max(rows, turns))};
    }
    case kernels::SparseMethod::GradW:
    case kernels::SparseMethod::GradWBlock:
      return {0, worker_on(batch, std::min(rows / workers + 1, rows), ceil_div(entries, workers))};
    case kernels::SparseMethod::GradWAmpBlock: {
      const kernels::GradientAmpCycles cycles = kernels::gradient_amp_cycles(
          m_kernel, rows, entries, m_geometry.per_tile.z, m_kernel.passes() > 1);
      return {cycles.supervisor, cycles.worker};
    }
    default: {
      const Bytes block = bytes_of(m_kernel.data, m_kernel.block * m_kernel.block);
      const Count loading = m_tile.loading(block.count());
      return {entries * (loading + kernels::block_launch_cycles(m_kernel)),
              worker_on(ceil_div(batch, workers), 0, entries)};
    }
  }
}

Cycles SubgroupPrices::price(Count entries) const {
  if (entries == 0) {
    return {};
  }
  const Count cut_row = m_geometry.partition().z > 1 ? 1 : 0;
  const Count rows = scaled_up(entries, m_cell.rows, m_cell.entries) + cut_row;
  const KernelCycles cycles = cycles_on(std::min({rows, entries, m_cell.rows}), entries);
  return Cycles(kernels::supervisor_loop(m_kernel.method).subgroup + cycles.supervisor) +
         m_tile.clocks(cycles.worker) + m_tile.local_sync();
}

}  // namespace tilesim::compiler::sparse
