#pragma once

#include <deque>
#include <map>

#include "models/hardware/tile.hpp"

namespace tilesim::hardware {

/// Speeds up repeated function calls, by replaying the recorded effect of an identical earlier
/// call.
///
/// State:     for each function, what its last few simulated calls added to the tiles' cycles, to
///            its statements and to the counters.
/// Behaviour: a function involves only its own tiles, and nothing in it branches on a value. So
///            if the tiles' clocks stand as far apart as they did at an earlier call, this call
///            adds exactly what that one did.
class CallCache {
 public:
  CallCache(ChipContext& chip, std::span<std::optional<Tile>> tiles)
      : m_chip(chip), m_tiles(tiles) {}

  /// Called when all the function's tiles have paused at its entry. On a cache hit, they skip the
  /// call.
  void on_entry(StatementId entry);
  /// Called when they have paused at the return of a simulated call, to record its effect.
  void on_return(StatementId statement);

 private:
  /// The figures that a call changes, or its changes to them.
  struct Totals {
    std::vector<StateCycles> tiles;
    std::vector<StatementCycles> statements;
    std::vector<Counters> counters;  ///< Of the statements whose work varies.
  };

  /// The cache key: everything that determines a call's timing.
  struct EntryState {
    std::vector<Cycles> leads;       ///< How far each tile's clock is ahead of the first one's.
    std::optional<Count> iteration;  ///< The iteration of an enclosing loop whose work varies.

    bool operator==(const EntryState&) const = default;
  };

  struct KnownCall {
    EntryState state;
    Totals added;
  };

  struct OpenCall {
    StatementId entry{};
    EntryState state;
    Totals before;
  };

  std::span<std::optional<Tile>> tiles_of(StatementId entry) const;
  std::span<StatementCycles> statements_of(StatementId entry) const;
  std::span<Counters> counters_of(StatementId entry) const;
  Totals totals_of(StatementId entry) const;
  void replay(StatementId entry, const Totals& added);

  ChipContext& m_chip;
  std::span<std::optional<Tile>> m_tiles;
  std::map<ActionId, std::deque<KnownCall>> m_known;  ///< By the function's entry.
  std::map<TileSetId, std::vector<OpenCall>> m_open;  ///< The innermost comes last.
};

}  // namespace tilesim::hardware
