#include "models/compiler/layout/rings.hpp"

#include <utility>

#include "models/compiler/planners/tile_prices.hpp"

namespace tilesim::compiler {
namespace {

/// A ring copy that lists a stash's slots, but not yet its working tensor. The first copy to or
/// from a stash decides the stash's layout.
RingCopy ring_copy_for(LayoutContext& context, kernels::RingAccess access, ValueId stash,
                       const SharedLayout& layout) {
  std::vector<TensorId>& slots = context.stash_slots[stash];
  const Value& value = context.graph[stash];
  const Storage storage{.name = value.name, .role = "stash", .is_carried = true};
  while (std::ssize(slots) < value.slots) {
    slots.push_back(context.add_tensor({layout, value.type.element, value.place.chip, storage}));
  }
  return {access, slots};
}

}  // namespace

Breakdown emit_ring_copy(LayoutContext& context, const Op& op, RingCopy copy) {
  const PlannedTensor working = context[copy.tensors.front()];
  const Count ways = copy.access == kernels::RingAccess::Swap ? 2 : 1;
  const Bytes bytes = bytes_of(working.type, most_on_a_tile(*working.layout)) * ways;
  const TilePrices tile(context.shared.machine.tile);
  Breakdown cycles;
  cycles.add(copy.phase(), Activity::Rearranging, tile.plain_copy(bytes));
  context.emit_for(op, std::move(copy));
  return cycles;
}

Breakdown lay_out_stash(LayoutContext& context, TransferBatch& batch, const Op& op) {
  const Place place = context.graph[op.inputs.front()].place;
  TensorId source =
      batch.packed(place, op.lag, context.allocate(op.inputs.front()), Purpose::Temporary);
  RingCopy copy = ring_copy_for(context, kernels::RingAccess::Store, op.results.front(),
                                SharedLayout(context.layout_of(source)));
  const PlannedTensor slot = context[copy.tensors.front()];
  if (slot.layout != context.layout_of(source)) {
    const TensorId staging =
        batch.add_staging(place.chip, slot.layout, slot.type, Purpose::Temporary);
    batch.copy(context.tiles_of(place.tiles), op.lag, std::exchange(source, staging), staging);
  }
  copy.tensors.insert(copy.tensors.begin(), source);
  return emit_ring_copy(context, op, std::move(copy));
}

Breakdown lay_out_restore(LayoutContext& context, const Op& op) {
  const ValueId result = op.results.front();
  const SharedLayout fixed = context.fixed_layout(result);
  const SharedLayout preferred = fixed ? fixed : context.preferred_layout(result);
  RingCopy copy = ring_copy_for(context, kernels::RingAccess::Load, op.inputs.front(),
                                preferred ? preferred : context.linear_layout_of(result));
  const SharedLayout layout = context.layout_of(copy.tensors.front());
  copy.tensors.insert(copy.tensors.begin(), context.allocate(result, layout));
  return emit_ring_copy(context, op, std::move(copy));
}

}  // namespace tilesim::compiler
