#include "models/compiler/ops/reduce.hpp"

#include <cmath>

#include <fmt/core.h>

#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

std::vector<Count> read_dims(const Field& op, const Shape& shape) {
  std::vector<Count> dims;
  for (const Field& item : op.require("dims", "list the axes to reduce, as in dims: [0]").items()) {
    dims.push_back(read_axis(item, shape));
  }
  return dims;
}

compiler::SharedOperation read_reduce(const Field& op, const ReadContext& context) {
  compiler::ReduceAttributes attributes{
      .dims = read_dims(op, context.inputs.front().shape),
      .keep_dims = read_flag(op, "keep_dims"),
      .dtype = read_type(op, "dtype"),
      .partials = read_type(op, "partials"),
      .inter_tile_partials = read_type(op, "inter_tile_partials"),
      .cost_model = read_cost_model_or_vendor(op, context.defaults)};
  if (!attributes.partials && context.inputs.front().element == ElementType::Half) {
    attributes.partials = context.defaults.partials;
  }
  if (const std::optional<Field> function = op.find("fn")) {
    attributes.function =
        function->enumerator<kernels::ReduceFunction>(kernels::reduce_function_names);
  }
  if (const std::optional<Field> scale = op.find("scale"); scale && scale->is_number()) {
    if (!std::isfinite(rounded(ElementType::Float, scale->number()))) {
      scale->refuse(fmt::format("{} is not a finite float", scale->text()), "give one that is");
    }
    attributes.scale = scale->number();
  } else if (scale) {
    attributes.has_scale_tensor = true;
  }
  return compiler::make_operation(attributes, context.inputs);
}

}  // namespace

OpKind reduce_kind() {
  return {.name = "reduce",
          .keys = {"fn", "dims", "keep_dims", "scale", "dtype", "group", "partials",
                   "inter_tile_partials", "cost_model"},
          .tensor_keys = {"scale"},
          .input_count = {1, 2},

          .read = read_reduce};
}

}  // namespace tilesim::input
