#pragma once

#include <map>
#include <optional>
#include <vector>

#include "models/hardware/profile.hpp"
#include "models/program/program.hpp"

namespace tilesim::hardware {

/// A span of time, which includes `begin` and excludes `end`.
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

/// Turns of the step loop that were fast-forwarded instead of simulated.
struct Skip {
  Cycles at;
  Cycles cycles;
  Count count = 0;
  const char* unit = "step";  ///< What it counts: steps, or turns within a training step.
};

/// A record of what happened when, bounded in size. Its times leave out the skipped turns.
struct Trace {
  Count chips = 0;  ///< How many chips, from chip 0, have statements, movements and bands.
  Cycles end;
  std::vector<Skip> skips;  ///< In order.

  std::vector<StatementRun> statements;
  std::vector<MovementRun> movements;
  std::optional<Cycles> cut_at;  ///< The time from which some statements or movements were dropped.

  Cycles bin_cycles;
  std::vector<Band> bands;

  /// The states of the chosen tiles, which are numbered across chips. Gaps are idle time.
  std::map<Count, std::vector<StateRun>> tiles;
  std::optional<Cycles> tiles_cut_at;

  /// Converts a period of the trace to the time of the whole run, which includes the skipped turns.
  Period in_whole_run(Period time) const {
    Cycles skipped;
    for (const Skip& skip : skips) {
      skipped += skip.at <= time.begin ? skip.cycles : Cycles(0);
    }
    return {time.begin + skipped, time.end + skipped};
  }
  Cycles end_of_whole_run() const { return in_whole_run({end, end}).end; }

  /// When one of its skips took place in the whole run.
  Period period_of(const Skip& skip) const {
    Cycles begin = skip.at;
    for (const Skip* earlier = skips.data(); earlier != &skip; ++earlier) {
      begin += earlier->cycles;
    }
    return {begin, begin + skip.cycles};
  }
};

}  // namespace tilesim::hardware
