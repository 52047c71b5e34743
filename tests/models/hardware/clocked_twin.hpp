#pragma once

#include "models/hardware/profile.hpp"
#include "models/machine/machine.hpp"
#include "models/program/program.hpp"

namespace tilesim {

/// The plain twin of the hardware modules. It visits every tile on every clock, shares no code
/// with them, and fills in a profile's `cycles`, `tiles` and `traffic`.
Profile run_clock_by_clock(const Program& program, const Machine& machine);

/// The same for one tile's compute set: the clocks until it ends.
Count clock_compute_set(std::span<const Launch> launches, const TileParameters& tile,
                        Count iteration);

/// The same for one exchange: the clock of each tile's last word, or -1 if it has no traffic.
std::vector<Count> clock_exchange(const Exchange& exchange, const Machine& machine);

}  // namespace tilesim
