#pragma once

#include <span>

#include "models/hardware/counters.hpp"
#include "models/program/program.hpp"

/// A tile's supervisor and its barrel of workers, as arithmetic on the work that vertices present.
/// The workers share the clock in turn, so one worker cycle lasts `TileParameters::worker_period`
/// clocks, however many of them are busy.
namespace tilesim {

/// Each block costs its overhead, plus the largest demand on any unit, at this tile's rates.
Count worker_cycles(const WorkerBlocks& blocks, const TileParameters& tile);

/// From entering a compute set until its last vertex has ended and the workers are gathered. What
/// the vertices do is added to `counters`.
Cycles compute_set_cycles(std::span<const Launch> launches, const TileParameters& tile,
                          Counters& counters, Count iteration = 0);

}  // namespace tilesim
