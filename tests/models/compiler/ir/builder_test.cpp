#include "models/compiler/ir/builder.hpp"

#include "models/compiler/ops/matmul.hpp"
#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/ops/views.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

Op op_reading(std::vector<ValueId> inputs) {
  Op op{"y", "y", {}};
  op.inputs = std::move(inputs);
  return op;
}

}  // namespace

TEST_CASE("The builder infers the type of each result", "[ir]") {
  Graph graph;
  ir::Builder builder(graph);
  const ValueId x = builder.add_value({"x", {{6, 4}, ElementType::Half}});
  const Op& split =
      graph[builder.add_op_with(op_reading({x}), SplitAttributes{.axis = 0, .at = 2})];
  CHECK(builder.types_of(split.results) ==
        TensorTypes{{{2, 4}, ElementType::Half}, {{4, 4}, ElementType::Half}});
  CHECK(split.is_view);
  CHECK(split.operation->name() == "split");
  CHECK(split.operation->attributes_text() == "axis=0, at=2");
  CHECK_THROWS_WITH(builder.add_op_with(op_reading({x, x}), MatmulAttributes{}),
                    Contains("the inner sizes are 4 and 6"));
}

TEST_CASE("Ops share an operation only if their attributes and input types are equal", "[ir]") {
  Graph graph;
  // Each op has a builder of its own, as the ops of different passes do.
  const auto product = [&](ElementType type, const MatmulAttributes& attributes) {
    ir::Builder builder(graph);
    const ValueId x = builder.add_value({"x", {{4, 4}, type}});
    return graph[builder.add_op_with(op_reading({x, x}), attributes)].operation;
  };
  const ElementType type = GENERATE(ElementType::Float, ElementType::Bfloat16);
  const SharedOperation first = product(type, {});
  CHECK(product(type, {}) == first);
  CHECK(product(type, {.transpose_b = true}) != first);
  CHECK(product(type, {.search = {.rank = 1}}) != first);
  CHECK(product(ElementType::Half, {}) != first);
  CHECK(graph.distinct_operations().size() == 4);
}

}  // namespace tilesim
