#pragma once

#include <optional>

#include <boost/container/small_vector.hpp>

#include "models/hardware/exchange_fabric.hpp"
#include "models/program/cursor.hpp"

namespace tilesim::hardware {

/// One tile: a supervisor thread, worker threads that take turns on its clock, and a private
/// memory.
///
/// Parameters: `tile.*`.
/// State:      a cursor in the program. Its local clock and the cycles spent in each state are
///             among the chip's clocks. Its values, if they are on, are in the chip's memory.
/// Behaviour:  between two syncs a tile depends on no other, so it runs ahead of the kernel on its
///             local clock. It stops only at a sync that it must wait for, until that is released.
class Tile final : public sc_core::sc_module {
 public:
  sc_core::sc_port<SyncInterface> sync{"sync"};
  sc_core::sc_port<FabricInterface> fabric{"fabric"};

  Tile(const sc_core::sc_module_name& name, TileId id, ChipContext& chip);

  struct Wait : SyncWait {
    const Cycles* exchange_cycles = nullptr;  ///< Null at a barrier or a transfer.
    bool is_pause = false;                    ///< At a function's entry, where no time passes.
  };

  Cursor& cursor() { return m_cursor; }
  const std::optional<Wait>& waiting() const { return m_waiting; }

 private:
  SC_HAS_PROCESS(Tile);

  /// How many of a tile set's compute sets and syncs this tile has passed.
  struct Progress {
    Count compute_sets = 0;
    Count syncs = 0;
  };

  void end_of_elaboration() override { m_sync = sync.operator->(); }
  void wake();
  void run_ahead();
  void compute(StatementId id, const DecodedStatement& statement);
  Cycles run_iteration(StatementId id, Count iteration);
  // These two return whether the tile must wait.
  bool reach_marker(StatementId id, const DecodedStatement& statement);
  bool reach_sync(StatementId id, const DecodedStatement& statement);
  void leave_sync(const Wait& wait, const Release& release);
  void spend(StatementId statement, TileState state, Cycles cycles);

  TileId m_id;
  ChipContext& m_chip;
  SyncInterface* m_sync = nullptr;  ///< The target of `sync`, cached next to the other hot state.
  Cursor m_cursor;
  Cycles& m_clock;
  StateCycles& m_states;
  boost::container::small_vector<Progress, 2> m_progress;
  std::optional<Wait> m_waiting;
};

}  // namespace tilesim::hardware
