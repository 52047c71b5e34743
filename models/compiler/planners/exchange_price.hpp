#pragma once

#include "models/compiler/planners/estimate.hpp"
#include "models/compiler/planners/tile_prices.hpp"
#include "models/fabric/fabric.hpp"
#include "models/tensor/layout.hpp"

namespace tilesim {

/// What the planners allow for moving data.
class ExchangePrices {
 public:
  explicit ExchangePrices(const Machine& machine);

  /// The sync and the longest latency, which every exchange pays.
  Cycles fixed() const { return m_sync + m_latency; }
  Cycles streaming(Bytes bytes) const { return m_fabric->streaming(bytes); }
  const Fabric& fabric() const { return *m_fabric; }

  /// Books `cycles`, of which `exchanges` times the fixed price are a part.
  void add(Breakdown& breakdown, const std::string& phase, Cycles cycles, Count exchanges) const;

  /// Calling the on-tile copy that rearranges a whole tensor, apart from its data.
  Cycles rearranging_call() const;

  /// Copying a tensor into a layout that an op wants: an exchange, a strided gather, and a
  /// transposition if the fastest axes differ.
  void add_rearrangement(Estimate& estimate, const std::string& phase, const Layout& from,
                         const Layout& to, ElementType type) const;

 private:
  std::shared_ptr<const Fabric> m_fabric;
  TilePrices m_tile;
  Cycles m_sync;
  Cycles m_latency;
};

}  // namespace tilesim
