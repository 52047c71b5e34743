#pragma once

#include <vector>

#include "models/hardware/chip_context.hpp"
#include "models/hardware/sync_network.hpp"

namespace tilesim::hardware {

/// What a tile sees of the exchange fabric.
class FabricInterface : public virtual sc_core::sc_interface {
 public:
  /// The cycles from the sync's release until the tile's last word. Null if it has no traffic.
  virtual const Cycles* time_in(StatementId exchange, TileId tile) = 0;

  /// Called by each tile with traffic once `sync` is released. The first call moves all the data.
  virtual void carry(StatementId exchange, SyncPoint sync) = 0;
};

/// One chip's all-to-all fabric, which has no buffers and no arbitration.
///
/// Parameters: `exchange.*`.
/// Behaviour:  messages take ports in the program's order. Each starts when its sender is free
///             and every receiver will be free as the data land, so a multicast waits for the
///             busiest. A tile sends and receives at once, and hears one source at a time.
class ExchangeFabric final : public sc_core::sc_module, public FabricInterface {
 public:
  ExchangeFabric(const sc_core::sc_module_name& name, ChipContext& chip);

  const Cycles* time_in(StatementId exchange, TileId tile) override;
  void carry(StatementId exchange, SyncPoint sync) override;

 private:
  ChipContext& m_chip;
  /// By tile set: the number of the last sync whose data were moved.
  std::vector<Count> m_last_carried;
};

}  // namespace tilesim::hardware
