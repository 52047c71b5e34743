#include <map>
#include <utility>

#include "models/compiler/layout/lay_out.hpp"
#include "models/compiler/layout/transfer_batch.hpp"
#include "models/compiler/planners/tile_prices.hpp"

namespace tilesim::compiler {
namespace {

/// Adds a copy to or from a ring, and returns its estimate.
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

/// Brings a copy's input to the chip of its result. Returns the input itself if it is there
/// already, or else the tensor that received it.
TensorId bring_to_chip(LayoutContext& context, TransferBatch& batch, const Op& op) {
  const Place from = context.graph[op.inputs.front()].place;
  const Value& result = context.graph[op.results.front()];
  const TensorId source = context.allocate(op.inputs.front());
  if (from.chip == result.place.chip) {
    return source;
  }
  // The receiving chip uses the same tiles as the sending one.
  const TensorId sent = batch.packed(from, op.lag, source, Purpose::ExchangeBuffer);
  const SharedLayout layout = context.layout_of(sent);
  const TensorId received = result.is_carried
                                ? batch.add_staging(result.place.chip, layout, result.type.element,
                                                    Purpose::ExchangeBuffer)
                                : context.allocate(op.results.front(), layout);
  batch.add(from, op.lag, {Direction::Out, Medium::Link, {}, 0, {result.place.chip}}, sent);
  batch.add(result.place, op.lag, {Direction::In, Medium::Link, {}, 0, {from.chip}}, received);
  return received;
}

void copy_to_result(LayoutContext& context, TransferBatch& batch, const Op& op, TensorId brought) {
  const ValueId id = op.results.front();
  const Value& result = context.graph[id];
  const Place from = context.graph[op.inputs.front()].place;
  if (from.chip != result.place.chip && !result.is_carried) {
    return;
  }
  if (result.place.tiles == TileGroup::Io && !result.is_carried) {
    context.assign(id, batch.add_staging(from.chip, context.linear_layout_of(id),
                                         result.type.element, Purpose::HostBuffer));
  }
  const TileSet tiles = from.tiles == result.place.tiles ? context.tiles_of(from.tiles)
                                                         : context.shared.machine.all_tiles();
  const std::optional<TensorId> known = context.find(id);
  batch.copy(tiles, op.lag, brought,
             known ? *known : context.allocate(id, context.preferred_layout(id)));
}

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

Tasks lay_out_copies(LayoutContext& context, const Unit& unit) {
  TransferBatch batch(context);
  std::map<OpId, TensorId> brought;
  for (const OpId id : unit) {
    if (const Op& op = context.graph[id]; kind_of(context.graph, op) != TaskKind::Restore) {
      brought[id] = bring_to_chip(context, batch, op);
    }
  }
  batch.emit();
  Breakdown in_rings;
  for (const OpId id : unit) {
    const Op& op = context.graph[id];
    if (const TaskKind kind = kind_of(context.graph, op); kind == TaskKind::Stash) {
      in_rings.add(lay_out_stash(context, batch, op));
    } else if (kind == TaskKind::Restore) {
      in_rings.add(lay_out_restore(context, op));
    } else {
      copy_to_result(context, batch, op, brought.at(id));
    }
  }
  Estimate estimate = batch.estimate();
  estimate.cycles.add(in_rings);
  Tasks tasks;
  for (const OpId id : unit) {
    const Op& op = context.graph[id];
    const Bytes bytes = context.graph[op.inputs.front()].type.bytes();
    tasks.push_back(
        {.estimate = estimate, .bytes = bytes, .share = {0, std::max<Count>(bytes.count(), 1)}});
    context.uses.after(op);
  }
  return tasks;
}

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
