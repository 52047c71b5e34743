#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// Two heads of keys, each of which serves two heads of queries.
const std::string grouped_queries = R"(
machine: {tiles: 8}
tensors:
  q: {shape: [4, 3, 8]}
  k: {shape: [2, 1, 6, 8]}
  half: {shape: [], data: 0.5}
ops:
  - {name: wide, op: expand, inputs: [k], shape: [2, 2, 6, 8]}
  - {name: flat, op: reshape, inputs: [wide], shape: [4, 6, 8]}
  - {name: turned, op: transpose, inputs: [flat], perm: [0, 2, 1]}
  - {name: scaled, op: mul, inputs: [turned, half]}
  - {name: y, op: matmul, inputs: [q, turned]}
outputs: [y]
)";

const std::string masked_scores = R"(
machine: {tiles: 8}
tensors:
  scores: {shape: [6, 4]}
  mask: {shape: [2, 1, 4]}
ops:
  - {name: wide, op: expand, inputs: [mask], shape: [2, 3, 4]}
  - {name: flat, op: reshape, inputs: [wide], shape: [6, 4]}
  - {name: y, op: sub, inputs: [scores, flat]}
)";

using Shapes = std::vector<Shape>;

/// The shapes that an op reads, once its values have been checked.
Shapes inputs_as_run(const std::string& yaml, const Strings& overrides = {},
                     const std::string& name = "y") {
  checked_run(yaml, overrides);
  const Job job = job_of(yaml, overrides);
  const Graph& graph = job.workload.schedule.graph;
  const auto op = std::ranges::find(graph.ops, name, &Op::full_name);
  REQUIRE(op != graph.ops.end());
  Shapes shapes;
  for (const ValueId input : op->inputs) {
    shapes.push_back(graph[input].type.shape);
  }
  return shapes;
}

}  // namespace

TEST_CASE("A product reads repeated heads where they lie", "[passes]") {
  CHECK(inputs_as_run(grouped_queries) == Shapes{{2, 2, 3, 8}, {2, 1, 8, 6}});
  CHECK(inputs_as_run(grouped_queries, {"tensors.k.shape=[1, 2, 6, 8]"}) ==
        Shapes{{2, 2, 3, 8}, {1, 2, 8, 6}});
  CHECK(inputs_as_run(grouped_queries, {"ops.y.inputs=[flat, q]", "ops.y.transpose_b=true"}) ==
        Shapes{{2, 1, 6, 8}, {2, 2, 3, 8}});
  CHECK(inputs_as_run(grouped_queries, {"tensors.q.shape=[5, 4, 3, 8]"}) ==
        Shapes{{5, 2, 2, 3, 8}, {2, 1, 8, 6}});
}

TEST_CASE("Keys are scaled before they are repeated", "[passes]") {
  const Strings scaled{"ops.y.inputs=[q, scaled]"};
  CHECK(inputs_as_run(grouped_queries, scaled, "scaled") == Shapes{{2, 1, 8, 6}, {}});
  CHECK(inputs_as_run(grouped_queries, scaled) == Shapes{{2, 2, 3, 8}, {2, 1, 8, 6}});
}

TEST_CASE("A product takes a copy where it would not broadcast", "[passes]") {
  CHECK(inputs_as_run(grouped_queries, {"tensors.k.shape=[2, 2, 1, 8]"}) ==
        Shapes{{4, 3, 8}, {4, 8, 6}});
  CHECK(inputs_as_run(grouped_queries, {"tensors.q.shape=[3, 8]"}) == Shapes{{3, 8}, {4, 8, 6}});
  CHECK(inputs_as_run(grouped_queries, {"ops.y.inputs=[flat, turned]"}).back() ==
        Shape{2, 2, 8, 6});
}

TEST_CASE("A pointwise op broadcasts what was expanded", "[passes]") {
  CHECK(inputs_as_run(masked_scores) == Shapes{{2, 3, 4}, {2, 1, 4}});
  CHECK(inputs_as_run(masked_scores, {"tensors.scores.shape=[4]"}) == Shapes{{4}, {6, 4}});
  // Rows of 8 end inside the repeats.
  CHECK(inputs_as_run(masked_scores, {"tensors.scores.shape=[3, 8]", "ops.flat.shape=[3, 8]"}) ==
        Shapes{{3, 8}, {3, 8}});
}

TEST_CASE("Folded ops still run on slices of a batch", "[passes]") {
  checked_run(grouped_queries, {"run.batch_serialization.factor=2"});
  checked_run(masked_scores, {"run.batch_serialization.factor=2"});
}

}  // namespace tilesim
