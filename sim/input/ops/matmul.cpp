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
  const compiler::MatmulAttributes attributes{
      .transpose_a = read_flag(op, "transpose_a"),
      .transpose_b = read_flag(op, "transpose_b"),
      .gives_floats = read_gives_floats(op),
      .partials = read_partials(op),
      .search = {.memory_proportion = read_memory_proportion(op),
                 .partition = read_partition(op, "m, k and n"),
                 .rank = read_plan_rank(op)}};
  return compiler::make_operation(attributes, context.inputs);
}

}  // namespace

OpKind matmul_kind() {
  return {.name = "matmul",
          .keys = {"transpose_a", "transpose_b", "dtype", "partials", "memory_proportion",
                   "partition", "plan_rank"},
          .input_count = {2, 2},
          .read = read_matmul};
}

}  // namespace tilesim::input
