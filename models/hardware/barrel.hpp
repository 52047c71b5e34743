#pragma once

#include <span>

#include "models/hardware/counters.hpp"
#include "models/program/program.hpp"

/// The timing of a tile's supervisor and workers, computed from the work that vertices describe. A
/// tile is a barrel processor: its workers take turns on the clock, so one worker cycle lasts
/// `TileParameters::worker_period` clocks, however many of them are busy.
namespace tilesim::hardware {

/// The worker cycles of some blocks. Each costs its overhead, plus the time of its busiest unit.
Count worker_cycles(const WorkerBlocks& blocks, const TileParameters& tile);

/// The cycles that one tile spends in a compute set, from entry until all its workers have
/// finished. The vertices' activity is added to `counters`.
Cycles compute_set_cycles(std::span<const Launch> launches, const TileParameters& tile,
                          Counters& counters, Count iteration = 0);

}  // namespace tilesim::hardware
