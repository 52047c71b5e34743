#pragma once

#include "models/compiler/layout/context.hpp"

/// Each of these lays out one unit of a function's order: it gives the results their tensors, and
/// adds the instructions. It returns a task for each op that the unit runs, for one step.
namespace tilesim::compiler {

using Tasks = std::vector<PlannedTask>;

/// An op that has a planner, or a merged set of them, after the rearranging that its plan needs.
Tasks lay_out_op(LayoutContext& context, const Unit& unit);

/// Loads and stores: for each segment the copies into staging buffers, one sync, and the copies
/// out.
Tasks lay_out_transfers(LayoutContext& context, const Op& op);

/// Copies between tile sets, chips or stages. Those that cross links do so together.
Tasks lay_out_copies(LayoutContext& context, const Unit& unit);

/// Nothing if the new state was computed in the old one's memory, and otherwise a copy. State that
/// each request has for itself is also swapped.
Tasks lay_out_update(LayoutContext& context, const Op& op);

/// The copies in, the call and the copies out. The function is laid out at its first call. `owners`
/// are those of the ops that this call stands for.
Tasks lay_out_call(LayoutContext& context, const Op& call, std::span<const OwnerId> owners);

}  // namespace tilesim::compiler
