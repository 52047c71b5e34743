#pragma once

#include <optional>
#include <vector>

#include "models/hardware/trace.hpp"

namespace tilesim::hardware {

/// Saves simulating every turn of a long run. It detects when the step loop becomes periodic, and
/// extrapolates: over the steps, and over the micro-batches within each training step. That is
/// exact, since durations are integers and nothing branches on a value.
class FastForward {
 public:
  /// The system's state at the start of a turn, when every tile waits and every wire is free.
  struct Snapshot {
    Count turn = 0;
    /// The waits still in progress, from now, which affect later turns.
    std::vector<Cycles> pending_waits;
    Profile profile;
  };

  /// If it may not skip, it only measures the steady step.
  FastForward(const Timetable& timetable, bool may_skip)
      : m_timetable(timetable), m_may_skip(may_skip) {}

  /// Whether it wants to see the start of a turn.
  bool watches(Count turn) const { return watches_step(turn) || watches_micro_batch(turn); }

  /// Records the start of a turn. Returns how many turns to skip.
  Count observe(Snapshot now);

  /// Adds the skipped turns to a profile, and sets its `step_cycles` if a steady state was found.
  void complete(Profile& profile) const;

  Cycles skipped_cycles() const { return m_skipped ? m_skipped->cycles : Cycles(0); }
  const std::vector<Skip>& skips() const { return m_skips; }

 private:
  /// Brent's cycle detection: one snapshot is kept at a time, each for twice as long as the last.
  struct Search {
    std::optional<Snapshot> kept{};
    Count seen = 0;  ///< Snapshots since that one.
    Count keep_for = 1;
    bool is_over = false;
  };

  bool watches_step(Count turn) const;
  bool watches_micro_batch(Count turn) const;
  /// Returns how many turns to skip, which end no later than `last_turn`.
  Count advance(Search& search, const Snapshot& now, Count last_turn);

  Timetable m_timetable;
  bool m_may_skip;
  Search m_over_steps;
  Search m_within_step;
  Count m_step = 0;  ///< The one that `m_within_step` is for.

  std::optional<Cycles> m_step_cycles;
  std::optional<Profile> m_skipped;
  std::vector<Skip> m_skips;
};

}  // namespace tilesim::hardware
