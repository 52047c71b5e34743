#pragma once

#include <optional>
#include <vector>

#include "models/hardware/trace.hpp"

namespace tilesim {

/// Watches the step loop, and works out what its remaining turns add once it repeats itself.
/// Durations are integers and nothing branches on a value, so that is exact.
class FastForward {
 public:
  /// The system as a turn begins. Every tile waits and every wire is free.
  struct Snapshot {
    Count turn = 0;
    std::vector<Cycles> pending_waits;  ///< What else steers the future, counted from now.
    Profile profile;
  };

  bool is_watching() const { return !m_period; }

  /// Returns how many turns to skip, of at most `skippable`.
  Count observe(Snapshot now, Count skippable);

  /// Adds what the skipped turns would have, and says how long a steady one takes if it knows.
  void complete(Profile& profile) const;

  Skip skip() const { return m_skip; }

 private:
  /// Brent's search for a cycle: one snapshot is kept, for twice as long as the one before.
  std::optional<Snapshot> m_kept;
  Count m_keep_for = 1;

  std::optional<Cycles> m_step_cycles;
  std::optional<Profile> m_period;
  Count m_periods_skipped = 0;
  Skip m_skip;
};

}  // namespace tilesim
