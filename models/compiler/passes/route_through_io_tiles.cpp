#include <map>

#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {
namespace {

Op copy_beside(const Op& transfer, ValueId from, ValueId to) {
  Op copy{transfer.name, transfer.family, transfer.origin};
  copy.category = OpCategory::Copy;
  copy.inputs = {from};
  copy.results = {to};
  copy.context = transfer.context;
  copy.slice = transfer.slice;
  copy.signature = "copy for " + transfer.signature;
  return copy;
}

/// Makes one piece of a split load overwrite the previous piece, once that has been copied to the
/// compute tiles.
void load_in_place(Graph& graph, Op& load, OpId earlier_copy) {
  load.after = {earlier_copy};
  const ValueId target = graph[earlier_copy].inputs.front();
  if (graph[target].type == graph[load.results.front()].type) {
    Descriptor descriptor = load.transfers[0];
    descriptor.inputs = 1;
    descriptor.in_place = true;
    load.transfers = {};
    load.transfers.add(std::move(descriptor));
    load.inputs = {target};
  }
}

}  // namespace

Graph route_through_io_tiles(Graph graph) {
  std::map<OpId, OpId> copy_after;  // For each load, the copy to the compute tiles that follows it.
  for (const OpId id : graph.op_ids()) {
    Op op = graph[id];
    if (op.category != OpCategory::Transfer || op.transfers[0].place.tiles != TileGroup::Io) {
      continue;
    }
    const bool loads = op.transfers[0].direction == Direction::In;
    ValueId& operand = loads ? op.results.front() : op.inputs.front();
    const ValueId computed = operand;
    operand = graph.add(Value{.name = graph[computed].name,
                              .type = graph[computed].type,
                              .producer = id,
                              .place = op.transfers[0].place,
                              .slice = op.slice});
    if (loads) {
      copy_after[id] = graph.add(copy_beside(op, operand, computed));
      if (!op.after.empty()) {
        load_in_place(graph, op, copy_after.at(op.after.front()));
      }
    } else {
      graph[graph.add(copy_beside(op, computed, operand))].after = op.after;
    }
    graph[id] = std::move(op);
  }
  return graph;
}

}  // namespace tilesim::compiler
