#include <algorithm>
#include <utility>

#include "models/compiler/layout/lay_out.hpp"
#include "models/compiler/layout/rings.hpp"
#include "models/compiler/layout/transfer_batch.hpp"

namespace tilesim::compiler {
namespace {

/// Copies a new value over its state, unless it was computed there.
PlannedTask copy_to_state(LayoutContext& context, const Op& op, TensorId value, TensorId state) {
  const PlannedTensor made = context[value];
  if (value == state || (made.overwrites == state && made.layout == context.layout_of(state))) {
    return {};
  }
  TransferBatch batch(context);
  const TileSet tiles = context.tiles_of(TileGroup::Compute);
  TensorId source = value;
  if (made.overwrites == state) {
    // The value lies in the state's memory in another order, so a direct copy would overwrite its
    // own source.
    source = batch.add_staging(made.chip, context.linear_layout_of(op.inputs.back()), made.type,
                               Purpose::Temporary);
    batch.copy(tiles, op.lag, value, source);
  }
  batch.copy(tiles, op.lag, source, state);
  return {.estimate = batch.estimate(), .bytes = context.graph[op.inputs.back()].type.bytes()};
}

/// Adds the swap of per-request state. Code has fixed addresses, so the requests' copies take turns
/// in one tensor. The swap comes first in the turn, since results that were made in the state's
/// memory may be read until the turn ends.
void swap_between_requests(LayoutContext& context, const Op& update, TensorId state,
                           PlannedTask& task) {
  const Value& value = context.graph[update.inputs.front()];
  const Count copies = context.shared.workload.schedule.copies_of(value.portion->tensor);
  if (copies == 1) {
    return;
  }
  PlannedTensor waiting = context[state];
  waiting.storage->role = "waiting request";
  waiting.storage->is_carried = true;
  RingCopy swap{kernels::RingAccess::Swap, {state}};
  while (std::ssize(swap.tensors) < copies) {
    swap.tensors.push_back(context.add_tensor(waiting));
    context.shared.planned.residents.push_back({*value.portion, swap.tensors.back()});
  }
  task.estimate.cycles.add(emit_ring_copy(context, update, std::move(swap)));
  std::ranges::rotate(context.instructions, context.instructions.end() - 1);
  task.bytes += value.type.bytes() * 2;
}

}  // namespace

Tasks lay_out_update(LayoutContext& context, const Op& op) {
  const TensorId value = context.allocate(op.inputs.back());
  const PlannedTensor made = context[value];
  // State that nothing has read yet takes the new value's layout, so that the copy stays on the
  // tiles.
  const TensorId state =
      context.allocate(op.inputs.front(), is_dense(*made.layout) ? made.layout : nullptr);
  context.assign(op.results.front(), state);
  context.uses.after(op);
  PlannedTask task = copy_to_state(context, op, value, state);
  swap_between_requests(context, op, state, task);
  return {task};
}

}  // namespace tilesim::compiler
