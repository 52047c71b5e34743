#include "models/compiler/ops/matmul.hpp"

#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim {
namespace {

SharedOperation read_matmul(const Field& op, const ReadContext& context) {
  const MatmulAttributes attributes{.transpose_a = read_flag(op, "transpose_a"),
                                    .transpose_b = read_flag(op, "transpose_b"),
                                    .partials = read_partials(op),
                                    .search = {.memory_proportion = read_memory_proportion(op),
                                               .partition = read_partition(op, "m, k and n"),
                                               .rank = read_plan_rank(op)}};
  return make_operation(attributes, context.inputs);
}

}  // namespace

OpKind matmul_kind() {
  return {.name = "matmul",
          .keys = {"transpose_a", "transpose_b", "partials", "memory_proportion", "partition",
                   "plan_rank"},
          .input_count = {2, 2},
          .read = read_matmul};
}

}  // namespace tilesim
