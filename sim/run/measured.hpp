#pragma once

#include "models/hardware/decoder.hpp"
#include "sim/run/result.hpp"

/// What the hardware and the allocator measured, in the report's terms. `allocations` are by chip.
namespace tilesim::run {

/// The simulated cost of each op of the schedule. An op on several chips takes its slowest chip's
/// time.
std::vector<SimulatedOp> simulated_tasks(const compiler::Compiled& compiled,
                                         const hardware::Decoder& decoder,
                                         const hardware::Profile& profile,
                                         std::span<const Allocation> allocations);

Balance balance_of(const compiler::Compiled& compiled, const hardware::Profile& profile,
                   TileSet io_tiles);

MemoryResult memory_of(const compiler::Compiled& compiled, std::span<const Allocation> allocations,
                       const Machine& machine);

}  // namespace tilesim::run
