#pragma once

#include "models/compiler/compile.hpp"
#include "models/program/memory/allocation.hpp"

namespace tilesim::compiler {

struct FitStep {
  Bytes memory;  ///< What a tile may hold.
  /// Go only to the next smaller plans. That needs more steps, but misses no plan that fits.
  bool is_small = false;
};

/// Lowers the limits of the ops that run while a tile is over its memory, each by what it is over.
/// Every other op keeps its quickest plan, so the workload gives up as little time as it can.
///
/// `compiled` was made with `limits`, and `allocations` are by chip. Returns nothing if no
/// smaller plan is left, or if at the first step none could help.
std::optional<TempLimits> tighter_limits(TempLimits limits, const Schedule& schedule,
                                         const Compiled& compiled,
                                         std::span<const Allocation> allocations,
                                         const FitStep& step);

/// For each operation that has a limit: what its plan in `compiled` takes.
TempLimits bytes_taken(const TempLimits& limits, const Schedule& schedule,
                       const Compiled& compiled);

/// The limits between two sets of limits for the same operations.
TempLimits halfway(TempLimits low, const TempLimits& high);

}  // namespace tilesim::compiler
