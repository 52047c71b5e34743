#pragma once

#include <deque>
#include <map>

#include "models/hardware/chip_context.hpp"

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
  /// Everything that determines a call's timing.
  struct Key {
    std::vector<Cycles> leads;       ///< How far each tile's clock is ahead of the first one's.
    std::optional<Count> iteration;  ///< The iteration of an enclosing loop whose work varies.

    bool operator==(const Key&) const = default;
  };

  /// The figures that a call changes, or its changes to them.
  struct Totals {
    std::vector<StateCycles> tiles;
    std::vector<StatementCycles> statements;
    std::vector<Counters> counters;  ///< Of the statements whose work varies.
  };

  explicit CallCache(ChipContext& chip) : m_chip(chip) {}

  // In all of these, `entry` is the marker at which the call begins.
  Key key_of(StatementId entry, std::optional<Count> iteration) const;
  Totals totals_of(StatementId entry) const;

  /// Adds the effect of a known call with this key. Returns whether there was one.
  bool replay(StatementId entry, const Key& key);

  /// Records the effect of the call that has just returned, given the totals at its entry.
  void remember(StatementId entry, Key key, const Totals& before);

 private:
  struct KnownCall {
    Key key;
    Totals added;
  };

  TileSet tiles_of(StatementId entry) const { return m_chip.statements[index(entry)].tiles; }
  std::span<StatementCycles> statements_of(StatementId entry) const;
  std::span<Counters> counters_of(StatementId entry) const;

  ChipContext& m_chip;
  std::map<ActionId, std::deque<KnownCall>> m_known;  ///< By the function's entry.
};

}  // namespace tilesim::hardware
