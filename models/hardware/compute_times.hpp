#pragma once

#include "models/hardware/counters.hpp"
#include "models/hardware/tile_times.hpp"
#include "models/program/program.hpp"

namespace tilesim::hardware {

/// The cycles that each tile spends in a compute set. The vertices' activity is added to
/// `counters`. A tile whose vertices work like those of a tile shortly before it is not timed
/// again.
TileTimes compute_times(const Compute& compute, const Machine& machine, Counters& counters);

}  // namespace tilesim::hardware
