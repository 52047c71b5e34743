#include "models/compiler/ops/matmul.hpp"

#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

bool read_gives_floats(const Field& op) {
  const std::optional<ElementType> result = read_type(op, "dtype");
  if (result && result != ElementType::Float) {
    op.require("dtype", {})
        .refuse("a product's result can only be widened to float",
                "write float, or cast the result");
  }
  return result.has_value();
}

compiler::SharedOperation read_matmul(const Field& op, const ReadContext& context) {
  const compiler::OpDefaults options = read_op_options(op, context.defaults);
  compiler::MatmulAttributes attributes{.transpose_a = read_flag(op, "transpose_a"),
                                        .transpose_b = read_flag(op, "transpose_b"),
                                        .gives_floats = read_gives_floats(op),
                                        .partials = options.partials,
                                        .search = search_options(op, options)};
  attributes.search.partition = read_partition(op, "m, k and n");
  return compiler::make_operation(attributes, context.inputs);
}

}  // namespace

OpKind matmul_kind() {
  return {
      .name = "matmul",
      .keys = {"transpose_a", "transpose_b", "dtype", "partials", "memory_proportion", "partition",
               "plan_rank", "cost_model", "wide_weight_loads", "fast_reduce", "staged_reduce"},
      .input_count = {2, 2},
      .read = read_matmul};
}

}  // namespace tilesim::input
