#include <map>

#include "models/compiler/layout/lay_out.hpp"
#include "models/compiler/layout/rings.hpp"
#include "models/compiler/layout/transfer_batch.hpp"

namespace tilesim::compiler {
namespace {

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

}  // namespace tilesim::compiler
