#pragma once

#include <map>
#include <optional>
#include <vector>

#include "models/hardware/profile.hpp"
#include "models/program/program.hpp"

namespace tilesim {

/// Half-open.
struct Period {
  Cycles begin;
  Cycles end;

  bool operator==(const Period&) const = default;
};

/// One execution of a statement: how far it advanced the latest finish time of its tile set.
struct StatementRun {
  Count chip = 0;
  StatementId statement{};
  Period time;
};

/// One movement, from its sync's release to its response.
struct MovementRun {
  Count chip = 0;
  StatementId statement{};
  Medium medium{};
  Direction direction{};
  Bytes bytes;
  Period time;
};

struct StateRun {
  TileState state{};
  StatementId statement{};
  Period time;
};

/// What some neighbouring tiles did, summed over each bin of time.
struct Band {
  Count chip = 0;
  TileSet tiles;
  std::vector<StateCycles> bins{};
};

/// The turns of the step loop that were counted and not simulated.
struct Skip {
  Cycles at;
  Cycles cycles;
  Count turns = 0;
};

/// What happened when, in a bounded size. Its times leave out the skip.
struct Trace {
  Count chips = 0;  ///< The first so many have statements, movements and bands.
  Cycles end;
  Skip skip;

  std::vector<StatementRun> statements;
  std::vector<MovementRun> movements;
  std::optional<Cycles> cut_at;  ///< From then on, some of those are missing.

  Cycles bin_cycles;
  std::vector<Band> bands;

  /// For chosen tiles, numbered through the chips. They idle between their runs.
  std::map<Count, std::vector<StateRun>> tiles;
  std::optional<Cycles> tiles_cut_at;

  /// The same period on the clock of the whole run.
  Period in_whole_run(Period time) const {
    return time.begin < skip.at ? time : Period{time.begin + skip.cycles, time.end + skip.cycles};
  }
};

}  // namespace tilesim
