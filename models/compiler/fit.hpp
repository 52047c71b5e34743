#pragma once

#include "models/compiler/compile.hpp"
#include "models/program/memory/allocation.hpp"

namespace tilesim::compiler {

struct FitStep {
  Bytes memory;  ///< The bytes that a tile may hold.
  /// The step goes only to the next smaller plans. That needs more steps, but misses no plan that
  /// fits.
  bool is_small = false;
};

/// Lowers the limit of each op that runs while a tile is over its memory, by the amount of that
/// excess. Every other op keeps its quickest plan, so the workload gives up as little time as it
/// can.
///
/// `compiled` was made with `limits`, and `allocations` has one entry for each chip. Returns
/// nothing if no smaller plan is left, or if at the first step none could help.
std::optional<TempLimits> tighter_limits(TempLimits limits, const Schedule& schedule,
                                         const Compiled& compiled,
                                         std::span<const Allocation> allocations,
                                         const FitStep& step);

/// For each operation that has a limit, the bytes that its plan in `compiled` takes.
TempLimits bytes_taken(const TempLimits& limits, const Schedule& schedule,
                       const Compiled& compiled);

/// The limits halfway between two sets of limits for the same operations.
TempLimits halfway(TempLimits low, const TempLimits& high);

}  // namespace tilesim::compiler
