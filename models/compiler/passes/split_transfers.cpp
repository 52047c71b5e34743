#include <fmt/core.h>

#include "models/compiler/ops/views.hpp"
#include "models/compiler/passes/auxiliary_ops.hpp"
#include "models/compiler/passes/io_budget.hpp"
#include "models/compiler/passes/passes.hpp"
#include "models/core/limits.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

/// A cut of a tensor into parts that keep within a limit, as far as one axis allows.
struct Pieces {
  Count axis = 0;
  std::vector<Interval> sides;
};

Pieces pieces_of(const TensorType& type, Bytes limit) {
  const Count least = ceil_div(type.bytes().count(), limit.count());
  const Shape& shape = type.shape;
  const auto first = std::ranges::find_if(shape, [&](Count size) { return size >= least; });
  const auto size = first != shape.end() ? first : std::ranges::max_element(shape);
  const Count longest = std::max<Count>(limit.count() / (type.bytes().count() / *size), 1);
  const Count count = ceil_div(*size, longest);
  if (count > limits::ops) {
    throw InputError(
        fmt::format("it would go in more than the limit of {}", counted(limits::ops, "piece")),
        "make it smaller, or use more IO tiles");
  }
  Pieces pieces{size - shape.begin(), {}};
  for (Count i = 0, begin = 0; i < count; ++i) {
    pieces.sides.push_back({begin, begin + even_share(*size, count, i)});
    begin = pieces.sides.back().end;
  }
  return pieces;
}

/// Replaces a transfer by a series of smaller ones. Loaded pieces are then concatenated, and stored
/// pieces are slices of the tensor.
void add_pieces(Graph& graph, const Op& whole, Bytes limit, ir::Builder& builder) {
  const bool loads = whole.inputs.empty();
  const ValueId value = loads ? whole.results.front() : whole.inputs.front();
  const auto [axis, sides] = pieces_of(graph[value].type, limit);
  std::vector<ValueId> parts;
  std::vector<OpId> previous;
  for (const Interval side : sides) {
    Op piece = whole;
    piece.after = previous;
    piece.signature += fmt::format(" piece {}", parts.size());
    Interval& within = piece.transfers[0].portion.box[axis];
    within = {within.begin + side.begin, within.begin + side.end};
    if (loads) {
      Value part = graph[value];
      part.type.shape[axis] = side.size();
      part.portion = piece.transfers[0].portion;
      piece.results = {parts.emplace_back(graph.add(std::move(part)))};
    } else {
      const AuxiliaryOp view{fmt::format("piece{}", parts.size()), {value}};
      piece.inputs = {
          parts.emplace_back(add_auxiliary_op(builder, whole, view, SliceAttributes{axis, side}))};
    }
    previous = {graph.add(std::move(piece))};
  }
  if (loads) {
    graph[value].portion.reset();
    add_auxiliary_op(builder, whole, {"concat", parts, value}, ConcatAttributes{axis});
  }
}

}  // namespace

Graph split_transfers(Graph graph, const RunSettings& run, const Machine& machine) {
  ir::Builder builder(graph);
  const Bytes largest = machine.remote.largest_transfer;
  const Bytes limit = run.io_tiles > 0 ? std::min(largest, io_budget(run, machine)) : largest;
  const auto is_too_large = [&](const Op& op) {
    return op.category == OpCategory::Transfer && op.transfers[0].medium == Medium::Remote &&
           graph[op.inputs.empty() ? op.results.front() : op.inputs.front()].type.bytes() > limit;
  };
  std::vector<bool> is_cut(graph.ops.size());
  for (const OpId id : graph.op_ids()) {
    if (is_too_large(graph[id])) {
      const Op whole = graph[id];
      blaming(whole.origin, whole.name, [&] { add_pieces(graph, whole, limit, builder); });
      is_cut[index(id)] = true;
    }
  }
  is_cut.resize(graph.ops.size());
  std::vector<OpId> kept = graph.op_ids();
  std::erase_if(kept, [&](OpId id) { return is_cut[index(id)]; });
  return with_only(std::move(graph), kept);
}

}  // namespace tilesim::compiler
