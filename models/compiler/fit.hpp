#pragma once

#include "models/compiler/compile.hpp"
#include "models/program/memory/allocation.hpp"

namespace tilesim::compiler {

/// Lowers the limits of the ops that run while a tile is over its memory, each by what it is over.
/// Every other op keeps its quickest plan, so the workload gives up as little time as it can.
///
/// `compiled` was made with `limits`, and `allocations` are by chip. Returns nothing if a tile is
/// over at a moment when no smaller plan could help.
std::optional<TempLimits> tighter_limits(TempLimits limits, const Schedule& schedule,
                                         const Compiled& compiled,
                                         std::span<const Allocation> allocations, Bytes memory);

/// For each operation that has a limit: what its plan in `compiled` takes.
TempLimits bytes_taken(const TempLimits& limits, const Schedule& schedule,
                       const Compiled& compiled);

/// The limits between two sets of limits for the same operations.
TempLimits halfway(TempLimits low, const TempLimits& high);

}  // namespace tilesim::compiler
