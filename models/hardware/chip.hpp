#pragma once

#include <optional>
#include <vector>

#include "models/hardware/fast_forward.hpp"
#include "models/hardware/tile.hpp"
#include "models/memory/allocation.hpp"

namespace tilesim {

struct HardwareOptions {
  /// Gives the tiles memories, so that values are computed. Null for timing alone.
  const Allocation* allocation = nullptr;

  /// The order in which tiles are built, if not ascending. No result may depend on it.
  std::vector<TileId> build_order{};
};

/// Tiles, joined by one exchange fabric and one sync network.
///
/// Parameters: `tiles`.
/// Behaviour:  every tile starts the program at cycle 0. Without values, the step loop is
///             fast-forwarded.
class Chip final : public sc_core::sc_module {
 public:
  Chip(const sc_core::sc_module_name& name, const Machine& machine, const Program& program,
       const HardwareOptions& options);
  ~Chip() override;

  TileMemory& memory(TileId tile);

  /// After the kernel has run. Rethrows what a tile threw, and reports a deadlock.
  Profile profile() const;

 private:
  Profile counters() const;
  void on_release(const Release& release);
  void require_finished() const;

  ChipContext m_context;
  SyncNetwork m_sync;
  ExchangeFabric m_fabric;
  FastForward m_fast_forward;
  std::vector<std::optional<Tile>> m_tiles;  ///< Side by side, for the cache, and built in place.
};

}  // namespace tilesim
