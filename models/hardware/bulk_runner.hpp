#pragma once

#include <map>
#include <optional>

#include "models/hardware/call_cache.hpp"
#include "models/hardware/sync_network.hpp"
#include "models/hardware/varying_work.hpp"
#include "models/program/cursor.hpp"

namespace tilesim::hardware {

/// Times statements on many tiles at once. It is the fast form of `Tile`, for runs that want
/// neither values nor a trace.
///
/// State:     how often each action has run since the tiles' states were last brought up to date.
/// Behaviour: tiles that stand at the same place in the program can share one cursor. Each
/// statement
///            is then one pass over their clocks. Syncs within the chip contend for nothing, so
///            they need no kernel event.
class BulkRunner {
 public:
  explicit BulkRunner(ChipContext& chip) : m_chip(chip), m_calls(chip) {}

  /// Runs up to the next sync that reaches beyond the chip, and returns it. Returns nothing at the
  /// end of the program, or of the measured function that the cursor is in.
  std::optional<StatementId> run(Cursor& cursor);

  /// Runs or replays the call whose entry the cursor has just passed, and leaves the function.
  void call(StatementId entry, Cursor& cursor);

  /// The latest clock among the tiles of a statement's set.
  Cycles latest_clock(StatementId statement);

  /// Moves the tiles that wait at a barrier or a transfer past it.
  void leave_sync(StatementId id, const Release& release);

  /// Brings the tiles' cycles by state up to date. Their clocks always are.
  void settle();

 private:
  void compute(StatementId id);
  void compute_iteration(StatementId id, Count iteration);
  void exchange(StatementId id);
  void barrier(StatementId id);
  /// Counts a run of a statement, which took its set's latest clock from `start` to `finish`.
  void account(StatementId id, Cycles start, Cycles finish, Cycles in_sync);

  ChipContext& m_chip;
  CallCache m_calls;
  std::map<ActionId, VaryingWork> m_varying;
  std::map<const DecodedAction*, Count> m_unsettled_runs;
  /// Most statements have the set of the one before, so that set's latest clock is kept.
  std::optional<TileSetId> m_latest_set;
  Cycles m_latest;
};

}  // namespace tilesim::hardware
