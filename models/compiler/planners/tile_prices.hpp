#pragma once

#include "models/core/element_type.hpp"
#include "models/machine/machine.hpp"

namespace tilesim::compiler {

/// The terms of a cost formula that depend on the tile.
///
/// PopLibs's formulas are written for its own chips, with launches, ports and slow instructions
/// folded into their coefficients. The planners here keep only a kernel's instruction counts as
/// coefficients, and take the rest from this class. So they equal the vendor's formulas on a GC200,
/// and adapt to any other machine.
class TilePrices {
 public:
  explicit TilePrices(const TileParameters& tile) : m_tile(tile) {}

  Count workers() const { return m_tile.workers; }

  // The functions from here to `reduction_stage` give tile clocks.

  Cycles clocks(Count worker_cycles) const { return m_tile.worker_period() * worker_cycles; }
  /// The clocks of work that all the workers share evenly.
  Cycles shared(Count worker_cycles) const;
  Cycles local_sync() const { return m_tile.local_sync_cycles; }
  /// The cost of entering a compute set, and of waiting for its workers at the end.
  Cycles launch() const { return m_tile.launch_cycles + local_sync(); }
  /// The cycles of a compute set with one supervisor vertex, which starts all the workers.
  Cycles supervisor_vertex(Count slowest_worker) const;
  /// Like `supervisor_vertex`, with the smaller overhead that the vendor allows a pointwise vertex.
  Cycles pointwise_vertex(Count slowest_worker) const;
  /// The cycles of a compute set whose vertices the supervisor starts one by one.
  Cycles worker_vertices(Count slowest_worker, Count vertices) const;
  /// The fixed cost of an on-tile copy, whatever its size.
  Cycles copy_call() const;
  /// The cycles of one aligned, contiguous copy, which all the workers share.
  Cycles plain_copy(Bytes bytes) const { return copy_call() + shared(copying(bytes.count())); }
  /// The cycles that the library adds to each compute set of a reduction.
  Cycles reduction_stage() const { return m_tile.library.reduction_cycles; }

  // The functions from here on give worker cycles.

  /// The cost of entering the library's copy routine.
  Count entering_copy() const { return m_tile.library.copy_entry; }
  /// A reduction's loop of `loop` worker cycles, after the library's slowdown.
  Count reducing(Count loop) const {
    return checked_product(loop, m_tile.library.reduction_slowdown);
  }
  Count loading(Count bytes) const { return ceil_div(bytes, m_tile.load_bytes.count()); }
  Count storing(Count bytes) const { return ceil_div(bytes, m_tile.store_bytes.count()); }
  Count computing(Count bytes) const { return ceil_div(bytes, m_tile.vector_bytes.count()); }
  /// A loop that loads operands and computes on them at the same time.
  Count streaming(Count bytes) const { return std::max(loading(bytes), computing(bytes)); }
  /// Like `streaming`, for a sum: the accumulators are twice as wide as other arithmetic.
  Count accumulating(Count bytes) const;
  /// A loop that loads and stores at the same time.
  Count copying(Count bytes) const { return std::max(loading(bytes), storing(bytes)); }
  /// An instruction that takes several cycles, such as a division, applied to `elements`.
  Count slow(SlowOp op, ElementType type, Count elements) const;
  Count multiplying(MatrixMode mode, Count multiply_adds) const;

 private:
  TileParameters m_tile;
};

}  // namespace tilesim::compiler
