#pragma once

#include <exception>
#include <optional>

#include <boost/container/small_vector.hpp>

#include "models/hardware/compute_times.hpp"
#include "models/hardware/exchange_fabric.hpp"
#include "models/hardware/step_ledger.hpp"
#include "models/program/cursor.hpp"

namespace tilesim {

/// What the tiles of one chip share.
struct ChipContext {
  const Machine& machine;
  const Program& program;
  ComputeTimes compute_times;
  StepLedger ledger;
  std::exception_ptr failure;  ///< The kernel would flatten an exception, so it waits here.
};

/// A supervisor, a barrel of workers and a memory of its own.
///
/// Parameters: `tile.*`.
/// State:      a cursor in the program, a local clock, the cycles spent in each state, and with
///             values on, its memory.
/// Behaviour:  between two syncs a tile depends on no other, so it runs ahead of the kernel on its
///             local clock. It stops only at a sync that it must wait for, until that is released.
class Tile final : public sc_core::sc_module {
 public:
  sc_core::sc_port<SyncInterface> sync{"sync"};
  sc_core::sc_port<FabricInterface> fabric{"fabric"};

  /// Without a memory, the tile times its vertices and does not run them.
  Tile(const sc_core::sc_module_name& name, TileId id, ChipContext& chip,
       std::optional<TileMemory> memory);

  struct Wait {
    StepId step{};
    SyncPoint sync;
    Cycles exchange_cycles;
  };

  TileMemory* memory() { return m_memory ? &*m_memory : nullptr; }
  Cycles clock() const { return m_clock; }
  const StateCycles& states() const { return m_states; }
  const std::optional<Wait>& waiting() const { return m_waiting; }

 private:
  SC_HAS_PROCESS(Tile);

  /// How many of a tile set's steps and syncs this tile has passed.
  struct Progress {
    Count steps = 0;
    Count syncs = 0;
  };

  void wake();
  void run_ahead();
  void compute(StepId id, const Compute& compute_set);
  void reach_sync(StepId id, const Step& step);
  void leave_sync(const Wait& wait, const Release& release);
  void spend(TileState state, Cycles cycles);
  void report(TileSetId set, StepId id, Cycles start, Cycles in_sync = {});

  TileId m_id;
  ChipContext& m_chip;
  Cursor m_cursor;
  Cycles m_clock;
  StateCycles m_states;
  boost::container::small_vector<Progress, 2> m_progress;
  std::optional<Wait> m_waiting;
  std::optional<TileMemory> m_memory;
};

}  // namespace tilesim
