#pragma once

#include "models/compiler/layout/context.hpp"

/// Each function below lays out one unit of a function's order: it gives the results their tensors,
/// and adds the instructions. It returns a task for each op that the unit runs, for one step.
namespace tilesim::compiler {

using Tasks = std::vector<PlannedTask>;

/// Lays out an op that has a planner, or a merged set of them, and the rearranging that its plan
/// needs.
Tasks lay_out_op(LayoutContext& context, const Unit& unit);

/// Lays out loads and stores. Each segment has the copies into staging buffers, one sync, and the
/// copies out.
Tasks lay_out_transfers(LayoutContext& context, const Op& op);

/// Lays out copies between tile sets, chips or stages. Those that cross links do so together.
Tasks lay_out_copies(LayoutContext& context, const Unit& unit);

/// Lays out an update. It is a copy, unless the new state was computed in the old one's memory.
/// Per-request state is also swapped.
Tasks lay_out_update(LayoutContext& context, const Op& op);

/// Lays out a call, with the copies in and out. The function itself is laid out at its first call.
/// `owners` are those of the ops that this call stands for.
Tasks lay_out_call(LayoutContext& context, const Op& call, std::span<const OwnerId> owners);

}  // namespace tilesim::compiler
