#pragma once

#include <optional>
#include <vector>

#include "models/hardware/profile.hpp"

namespace tilesim {

/// Watches the step loop, and works out what its remaining iterations add once it repeats itself.
/// Durations are integers and nothing branches on a value, so that is exact.
class FastForward {
 public:
  /// The chip as the sync that begins an iteration is released.
  struct Snapshot {
    std::vector<Cycles>
        lead;  ///< Of the release over each tile's clock: all that steers the future.
    Profile counters;
  };

  /// Returns how many iterations to skip, of the `left` that follow this one.
  Count observe(Snapshot now, Count left);

  /// Adds what the skipped iterations would have, and says how long a steady one takes.
  void complete(Profile& profile) const;

 private:
  std::optional<Snapshot> m_previous;
  std::optional<Cycles> m_step_cycles;
  Profile m_one_step;
  Count m_skipped = 0;
};

}  // namespace tilesim
