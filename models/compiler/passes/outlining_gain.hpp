#pragma once

#include <span>
#include <vector>

#include "models/compiler/passes/repeated_blocks.hpp"
#include "models/compiler/passes/schedule.hpp"

namespace tilesim::compiler {

/// The values that pass into and out of one stretch of the order.
struct BlockBoundary {
  std::vector<ValueId> arguments;  ///< In the order of their first use.
  std::vector<ValueId> produced;   ///< Every result of its ops.
};

BlockBoundary block_boundary(const Graph& graph, std::span<const Unit> units);

/// The gain from outlining a block, in bytes on each tile. It is the code that is saved, less the
/// memory of the function's own arguments. The schedule must outlive the result.
BlockGain outlining_gain(const Schedule& schedule, const RunSettings& run, const Machine& machine);

}  // namespace tilesim::compiler
