#pragma once

#include <span>

#include "models/program/storage.hpp"
#include "sim/input/workloads.hpp"

/// The limits on a run that computes values. docs/limits.md lists them.
namespace tilesim::run {

/// Refuses a job that is sure to be past a limit. It compiles nothing, and so counts only a lower
/// bound on the tiles' memories.
void check_value_limits(const input::Job& job);

/// Refuses a compiled job that its temporaries, or the chips that placement added, take past a
/// limit. `maps` is by chip.
void check_value_limits(const input::Job& job, std::span<const MemoryMap> maps);

}  // namespace tilesim::run
