#include "models/compiler/layout/lay_out.hpp"
#include "models/compiler/layout/transfer_batch.hpp"
#include "models/compiler/planners/tile_prices.hpp"

namespace tilesim::compiler {
namespace {

/// Returns what the copy's chip has of its input: the input itself, or what came over the link.
TensorId bring_to_chip(LayoutContext& context, TransferBatch& batch, const Op& op) {
  const Place from = context.graph[op.inputs.front()].place;
  const Value& result = context.graph[op.results.front()];
  const TensorId source = context.allocate(op.inputs.front());
  if (from.chip == result.place.chip) {
    return source;
  }
  // The same tiles receive it as sent it.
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

/// Nothing if the new state was computed in the old one's memory.
PlannedTask copy_to_state(LayoutContext& context, const Op& op, TensorId value, TensorId state) {
  const PlannedTensor made = context[value];
  if (made.overwrites == state && made.layout == context.layout_of(state)) {
    return {};
  }
  TransferBatch batch(context);
  const TileSet tiles = context.tiles_of(TileGroup::Compute);
  TensorId source = value;
  if (made.overwrites == state) {
    // It lies in the state's memory in another order, so a direct copy would spoil its own source.
    source = batch.add_staging(made.chip, context.linear_layout_of(op.inputs.back()), made.type,
                               Purpose::Temporary);
    batch.copy(tiles, op.lag, value, source);
  }
  batch.copy(tiles, op.lag, source, state);
  return {.estimate = batch.estimate(), .bytes = context.graph[op.inputs.back()].type.bytes()};
}

/// Code has fixed addresses, so the requests' copies of a state take turns in one tensor. The swap
/// opens the turn, since results that were made in the state's memory may be read until its end.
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
  SwapState swap{{state}};
  while (std::ssize(swap.copies) < copies) {
    swap.copies.push_back(context.add_tensor(waiting));
    context.shared.planned.residents.push_back({*value.portion, swap.copies.back()});
  }
  context.emit_for(update, std::move(swap));
  std::ranges::rotate(context.instructions, context.instructions.end() - 1);

  const TilePrices tile(context.shared.machine.tile);
  const Bytes both_ways = bytes_of(waiting.type, most_on_a_tile(*waiting.layout)) * 2;
  task.estimate.cycles.add(SwapState::phase, Activity::Rearranging,
                           tile.copy_call() + tile.shared(tile.copying(both_ways.count())));
  task.bytes += value.type.bytes() * 2;
}

}  // namespace

Tasks lay_out_copies(LayoutContext& context, const Unit& unit) {
  TransferBatch batch(context);
  std::vector<TensorId> brought;
  for (const OpId id : unit) {
    brought.push_back(bring_to_chip(context, batch, context.graph[id]));
  }
  batch.emit();
  for (std::size_t i = 0; i < unit.size(); ++i) {
    copy_to_result(context, batch, context.graph[unit[i]], brought[i]);
  }
  Tasks tasks;
  for (const OpId id : unit) {
    const Op& op = context.graph[id];
    const Bytes bytes = context.graph[op.inputs.front()].type.bytes();
    tasks.push_back({.estimate = batch.estimate(),
                     .bytes = bytes,
                     .share = {0, std::max<Count>(bytes.count(), 1)}});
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
