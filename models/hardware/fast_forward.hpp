#pragma once

#include <optional>
#include <vector>

#include "models/hardware/trace.hpp"

namespace tilesim::hardware {

/// Saves simulating every step of a long run. It detects when the step loop becomes periodic, and
/// extrapolates the remaining turns. That is exact, since durations are integers and nothing
/// branches on a value.
class FastForward {
 public:
  /// The system's state at the start of a turn, when every tile waits and every wire is free.
  struct Snapshot {
    Count turn = 0;
    /// The waits still in progress, from now, which affect later turns.
    std::vector<Cycles> pending_waits;
    Profile profile;
  };

  bool is_watching() const { return !m_period; }

  /// Records the start of a turn. Returns how many turns to skip, at most `skippable`.
  Count observe(Snapshot now, Count skippable);

  /// Adds the skipped turns to a profile, and sets its `step_cycles` if a steady state was found.
  void complete(Profile& profile) const;

  Skip skip() const { return m_skip; }

 private:
  /// Brent's cycle detection: one snapshot is kept at a time, each for twice as long as the last.
  std::optional<Snapshot> m_kept;
  Count m_keep_for = 1;

  std::optional<Cycles> m_step_cycles;
  std::optional<Profile> m_period;
  Count m_periods_skipped = 0;
  Skip m_skip;
};

}  // namespace tilesim::hardware
