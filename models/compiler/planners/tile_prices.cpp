#include "models/compiler/planners/tile_prices.hpp"

#include "models/kernels/copy_figures.hpp"
#include "models/kernels/spread.hpp"

namespace tilesim::compiler {

Cycles TilePrices::shared(Count worker_cycles) const {
  return Cycles(scaled(worker_cycles, m_tile.worker_period().count(), m_tile.workers));
}

Cycles TilePrices::supervisor_vertex(Count slowest_worker) const {
  return launch() + kernels::starting_workers + clocks(slowest_worker);
}

Cycles TilePrices::pointwise_vertex(Count slowest_worker) const {
  // With a GC200's launch this makes 15 clocks, the middle of the 9 to 20 that PopLibs allows.
  constexpr Cycles supervisor{2};
  return launch() + supervisor + clocks(slowest_worker);
}

Cycles TilePrices::worker_vertices(Count slowest_worker, Count vertices) const {
  return launch() + m_tile.vertex_launch_cycles * vertices + clocks(slowest_worker);
}

Cycles TilePrices::copy_call() const {
  // With a GC200's launch this makes PopLibs's empirical 288 clocks.
  return supervisor_vertex(entering_copy() + kernels::copy_figures::descriptor_bundles);
}

Count TilePrices::accumulating(Count bytes) const {
  return std::max(loading(bytes), ceil_div(bytes, 2 * m_tile.vector_bytes.count()));
}

Count TilePrices::slow(SlowOp op, ElementType type, Count elements) const {
  const SlowOpCycles& cycles = m_tile.slow_ops.at(index(op));
  // One instruction takes two halves.
  return type == ElementType::Half ? checked_product(ceil_div(elements, 2), cycles.on_half)
                                   : checked_product(elements, cycles.on_float);
}

Count TilePrices::multiplying(MatrixMode mode, Count multiply_adds) const {
  return ceil_div(multiply_adds, m_tile.amp_units * m_tile.amp_macs.at(index(mode)));
}

}  // namespace tilesim::compiler
