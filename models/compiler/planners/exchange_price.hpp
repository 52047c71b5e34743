#pragma once

#include "models/compiler/planners/estimate.hpp"
#include "models/compiler/planners/tile_prices.hpp"
#include "models/fabric/fabric.hpp"
#include "models/tensor/layout.hpp"

namespace tilesim::compiler {

/// The planners' estimates for moving data, between tiles and within them.
class ExchangePrices {
 public:
  explicit ExchangePrices(const Machine& machine);

  /// The cycles that every exchange pays: the sync and the longest latency.
  Cycles fixed() const { return m_sync + m_latency; }
  Cycles streaming(Bytes bytes) const { return m_fabric->streaming(bytes); }
  const fabric::Fabric& fabric() const { return *m_fabric; }

  /// Adds the `cycles` of some exchanges to a phase. Their syncs are counted under
  /// `Activity::Sync`, and the rest under `Activity::Exchange`.
  void add(Breakdown& breakdown, const std::string& phase, Cycles cycles, Count exchanges) const;
  /// Adds one exchange, in which the busiest tile receives `bytes`.
  void add_exchange(Breakdown& breakdown, const std::string& phase, Bytes bytes) const {
    add(breakdown, phase, fixed() + streaming(bytes), 1);
  }

  /// The fixed cost of the on-tile copy that rearranges a whole tensor, whatever its size.
  Cycles rearranging_call() const;

  /// The cycles that PopLibs's planner allows for that copy, whatever the size of its pieces.
  Cycles copying_elements(Count elements, ElementType type, bool is_aligned) const;

  /// The cycles to rearrange `bytes` on a tile, if the two layouts have only runs of `piece_bytes`
  /// in common.
  Cycles copying_in_pieces(Bytes bytes, Count piece_bytes) const;

  /// Adds the price of copying a tensor into another layout: an exchange, a strided gather, and a
  /// transposition if the fastest axes differ. The corrected model prices the gather by the pieces
  /// that the two layouts share, and leaves it out if the exchange can carry those.
  void add_rearrangement(Estimate& estimate, const std::string& phase, const Layout& from,
                         const Layout& to, ElementType type,
                         CostModel model = CostModel::Vendor) const;

 private:
  /// The cycles to transpose `elements` on a tile.
  Cycles transposing(Count elements, ElementType type) const;
  void add_expansion(Estimate& estimate, const std::string& phase, const Layout& from,
                     const Layout& to, ElementType type) const;

  std::shared_ptr<const fabric::Fabric> m_fabric;
  TilePrices m_tile;
  Cycles m_sync;
  Cycles m_latency;
};

}  // namespace tilesim::compiler
