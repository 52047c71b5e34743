#pragma once

#include "models/compiler/planners/reduction/plan_builder.hpp"

namespace tilesim::compiler::reduction {

/// Adds a task to a round, with its regions in the form that its vertex needs. An operand that is
/// scattered or misaligned is copied through an aligned temporary.
void add_task(PlanBuilder& builder, Round& round, TileId tile, kernels::ReductionTask task);

}  // namespace tilesim::compiler::reduction
