// Sequences are lists of tensors. They exist only while the model is read.
#include <utility>

#include "models/core/limits.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

Term sequence_of(const NodeContext& context, Terms items) {
  return context.writer.add(
      {.name = {}, .type = {}, .kind = std::string(sequence_kind), .inputs = std::move(items)});
}

Terms construct(const NodeContext& context) {
  return {sequence_of(context, context.inputs.empty() ? Terms{} : context.all_inputs())};
}

/// The position in a sequence that an input gives. It may count from the end, and be at most
/// `last`.
Count place_in(const NodeContext& context, std::size_t position, Count last) {
  const Count given = context.number(position);
  const Count place = given < 0 ? given + std::ssize(context.sequence(0)) : given;
  require_valid(place >= 0 && place <= last, fmt::format("its sequence has no position {}", given));
  return place;
}

Terms item_at(const NodeContext& context) {
  const Terms items = context.sequence(0);
  return {items[place_in(context, 1, std::ssize(items) - 1)]};
}

Terms insert(const NodeContext& context) {
  Terms items = context.sequence(0);
  const Count end = std::ssize(items);
  const Count place = context.optional_input(2) != nullptr ? place_in(context, 2, end) : end;
  items.insert(items.begin() + place, context.input(1));
  return {sequence_of(context, std::move(items))};
}

Terms sequence_length(const NodeContext& context) {
  return {context.writer.integers({}, {std::ssize(context.sequence(0))})};
}

Terms split_to_sequence(const NodeContext& context) {
  Writer& writer = context.writer;
  Term x = context.input(0);
  const Count axis = context.axis(0);
  const Count size = x->shape()[axis];
  const Value* given = context.optional_input(1);
  std::vector<Count> sizes = given != nullptr ? context.list(1) : std::vector<Count>{1};
  if (given == nullptr || given->rank() == 0) {
    const Count each = sizes.front();
    require_valid(each > 0 && size / each <= limits::ops, "its parts are too small");
    sizes.assign(ceil_div(size, each), each);
  }
  const bool drops_axis = given == nullptr && context.integer("keepdims", 1) == 0;
  Terms items;
  Count start = 0;
  for (const Count part : sizes) {
    const Interval side{start, std::min(start + part, size)};
    items.push_back(drops_axis ? slice_at(writer, x, axis, start)
                               : part_between(writer, x, axis, side));
    start = side.end;
  }
  return {sequence_of(context, std::move(items))};
}

Terms join_sequence(const NodeContext& context) {
  const Terms items = context.sequence(0);
  const Count axis = context.integer("axis", 0);
  if (items.empty() || !context.flag("new_axis")) {
    return {concatenated(context.writer, items, axis)};
  }
  return {
      stacked(context.writer, items, NodeContext::axis_within(axis, items.front()->rank() + 1))};
}

}  // namespace

Rules sequence_rules() {
  return {{"ConcatFromSequence", join_sequence},
          {"SequenceAt", item_at},
          {"SequenceConstruct", construct},
          {"SequenceEmpty", construct},
          {"SequenceInsert", insert},
          {"SequenceLength", sequence_length},
          {"SplitToSequence", split_to_sequence}};
}

}  // namespace tilesim::input::onnx
