#pragma once

#include "models/compiler/workload.hpp"
#include "models/program/memory/allocation.hpp"
#include "sim/run/training_figures.hpp"

namespace tilesim::run {

/// The part that one of the workload's tensors counts in.
MemoryPart memory_part_of(const compiler::SourceTraits& traits);

/// Divides each tile's need as at the moment when most is live on it. `programs` and `allocations`
/// are by chip, and `fullest` is numbered across the chips.
TrainingMemory training_memory_of(const compiler::Workload& workload,
                                  std::span<const Program> programs,
                                  std::span<const Allocation> allocations, TileId fullest);

}  // namespace tilesim::run
