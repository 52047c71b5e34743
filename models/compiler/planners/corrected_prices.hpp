#pragma once

#include "models/compiler/planners/exchange_price.hpp"
#include "models/kernels/copy_figures.hpp"

namespace tilesim::compiler {

/// Prices the work that the vendor's cost models leave out, such as exchange latency and on-tile
/// copies. The corrected cost models share it.
class CorrectedPrices {
 public:
  explicit CorrectedPrices(const Machine& machine) : m_tile(machine.tile), m_exchange(machine) {}

  /// The cycles of an exchange: `streaming`, plus a sync and the longest latency.
  Cycles exchange(Cycles streaming) const { return m_exchange.fixed() + streaming; }
  Cycles streaming(Bytes bytes) const { return m_exchange.streaming(bytes); }

  const fabric::Fabric& fabric() const { return m_exchange.fabric(); }
  const TilePrices& tile() const { return m_tile; }

  /// The totals of the copies that one tile makes in one statement.
  struct Copies {
    Count descriptors = 0;
    Count runs = 0;
    Bytes aligned{};
    Count misaligned_elements = 0;
  };

  /// The cycles of those copies, if the workers share them evenly.
  Cycles copying(const Copies& copies) const {
    using namespace kernels::copy_figures;
    if (copies.descriptors == 0) {
      return {};
    }
    const Count bytes = copies.aligned.count() + copies.misaligned_elements * word_bytes;
    // Each descriptor is cut into shares, at most one for each worker.
    const Count shares = std::clamp(ceil_div(bytes, least_share_bytes), copies.descriptors,
                                    copies.descriptors * m_tile.workers());
    const Count work = m_tile.copying(copies.aligned.count()) +
                       copies.misaligned_elements * word_bundles +
                       std::max<Count>(copies.runs - shares, 0) * next_run_bundles;
    return m_tile.supervisor_vertex(m_tile.entering_copy() +
                                    ceil_div(shares, m_tile.workers()) * descriptor_bundles +
                                    ceil_div(work, std::min(shares, m_tile.workers())));
  }

 private:
  TilePrices m_tile;
  ExchangePrices m_exchange;
};

}  // namespace tilesim::compiler
