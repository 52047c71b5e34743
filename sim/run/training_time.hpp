#pragma once

#include "models/compiler/compile.hpp"
#include "models/hardware/profile.hpp"
#include "sim/run/training_figures.hpp"

namespace tilesim::run {

/// Divides a training run's cycles, as each chip's compute tiles spent them. A statement counts
/// for the op that owns it. What no statement accounts for is bubbles.
TrainingTime training_time_of(const compiler::Schedule& schedule, std::span<const Program> programs,
                              const hardware::Profile& profile, TileSet io_tiles);

}  // namespace tilesim::run
