#pragma once

#include <optional>

#include "models/hardware/bulk_runner.hpp"

namespace tilesim::hardware {

/// All the tiles of a chip as one module. It stands in for a `Tile` each when only timing is wanted
/// and the chip's transfers are serial.
///
/// State:     one cursor in the program.
/// Behaviour: it runs ahead of the kernel up to the next transfer or step, and there all the tiles
///            wait. Each keeps its own clock, so one that takes no part loses no time.
class TileArray final : public sc_core::sc_module {
 public:
  sc_core::sc_port<SyncInterface> sync{"sync"};

  TileArray(const sc_core::sc_module_name& name, ChipContext& chip);

  Cursor& cursor() { return m_cursor; }
  const std::optional<SyncWait>& waiting() const { return m_waiting; }

  /// Brings the tiles' cycles by state up to date. It does so itself at the end of the program.
  void settle() { m_runner.settle(); }

 private:
  SC_HAS_PROCESS(TileArray);

  void wake();
  void run_ahead();

  ChipContext& m_chip;
  Cursor m_cursor;
  BulkRunner m_runner;
  Count m_syncs = 0;  ///< How many it has signalled.
  std::optional<SyncWait> m_waiting;
};

}  // namespace tilesim::hardware
