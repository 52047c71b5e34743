#include "models/compiler/ops/views.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

compiler::SharedOperation read_reshape(const Field& op, const ReadContext& context) {
  const TensorType& input = context.inputs.front();
  const Field field = op.require("shape", "give the new shape, as in shape: [64, -1]");
  Shape asked;
  for (const Field& size : field.items()) {
    asked.push_back(size.is_number() && size.number() == -1 ? -1 : size.integer(1));
  }
  Shape shape = asked;
  if (const auto free = std::ranges::find(shape, -1); std::ranges::count(shape, -1) == 1) {
    *free = 1;
    *free = input.elements() / element_count(shape);
  }
  if (std::ranges::count(shape, -1) > 0 || element_count(shape) != input.elements()) {
    field.refuse(fmt::format("an input of shape {} cannot take the shape {}",
                             bracketed(input.shape), bracketed(asked)),
                 fmt::format("make the sizes multiply to {}; one of them may be -1",
                             with_commas(input.elements())));
  }
  return operation_at(op, compiler::ReshapeAttributes{shape}, context);
}

compiler::SharedOperation read_transpose(const Field& op, const ReadContext& context) {
  const Shape& input = context.inputs.front().shape;
  std::vector<Count> order(input.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (const std::optional<Field> field = op.find("perm")) {
    std::vector<Count> given;
    for (const Field& axis : field->items()) {
      given.push_back(read_axis(axis, input));
    }
    if (!std::ranges::is_permutation(given, order)) {
      field->refuse(
          fmt::format("{} is no order of the axes of shape {}", bracketed(given), bracketed(input)),
          "list each axis once");
    }
    order = given;
  }
  return operation_at(op, compiler::TransposeAttributes{order}, context);
}

/// A position along an axis of this size. A negative one counts from the end.
Count read_position(const Field& field, Count size) {
  const Count given = field.integer(-size, size);
  return given < 0 ? given + size : given;
}

compiler::SharedOperation read_slice(const Field& op, const ReadContext& context) {
  const Shape& input = context.inputs.front().shape;
  const Count axis = read_axis_key(op, input);
  const auto bound = [&](const char* key, Count otherwise) {
    const std::optional<Field> field = op.find(key);
    return field ? read_position(*field, input[axis]) : otherwise;
  };
  return operation_at(
      op, compiler::SliceAttributes{axis, {bound("start", 0), bound("stop", input[axis])}},
      context);
}

compiler::SharedOperation read_split(const Field& op, const ReadContext& context) {
  const Shape& input = context.inputs.front().shape;
  const Count axis = read_axis_key(op, input);
  const Field at = op.require("at", "give the index at which the rest starts, as in at: 64");
  return operation_at(op, compiler::SplitAttributes{axis, read_position(at, input[axis])}, context);
}

compiler::SharedOperation read_concat(const Field& op, const ReadContext& context) {
  return operation_at(
      op, compiler::ConcatAttributes{read_axis_key(op, context.inputs.front().shape)}, context);
}

compiler::SharedOperation read_expand(const Field& op, const ReadContext& context) {
  const Field shape = op.require("shape", "give the shape to fill, as in shape: [4, 64]");
  return operation_at(op, compiler::ExpandAttributes{read_sizes(shape)}, context);
}

}  // namespace

std::vector<OpKind> view_kinds() {
  return {
      {.name = "reshape", .keys = {"shape"}, .input_count = {1, 1}, .read = read_reshape},
      {.name = "expand", .keys = {"shape"}, .input_count = {1, 1}, .read = read_expand},
      {.name = "transpose", .keys = {"perm"}, .input_count = {1, 1}, .read = read_transpose},
      {.name = "slice",
       .keys = {"axis", "start", "stop"},
       .input_count = {1, 1},
       .read = read_slice},
      {.name = "split",
       .keys = {"axis", "at"},
       .input_count = {1, 1},
       .results = {"", "rest"},
       .read = read_split},
      {.name = "concat", .keys = {"axis"}, .input_count = {1, limits::ops}, .read = read_concat}};
}

}  // namespace tilesim::input
