#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

const std::string two_layers = R"(
machine: {tiles: 8}
tensors:
  x: {shape: [4, 32]}
ops:
  - {name: a, op: sparse_fc, inputs: [x], weights: {shape: [32, 32], density: 0.1}}
  - {name: b, op: sparse_fc, inputs: [a], weights: {density: 0.1, shape: [32, 32]}}
)";

}  // namespace

TEST_CASE("Equal sparse layers share one planned operation", "[passes]") {
  const auto operations = [](const Strings& overrides) {
    return job_of(two_layers, overrides).workload.graph.distinct_operations().size();
  };
  CHECK(operations({}) == 1);
  CHECK(operations({"ops.b.weights.seed=7"}) == 2);
  CHECK(operations({"ops.b.bucket_oversize=1"}) == 2);
}

TEST_CASE("A gradient that the plan leaves in buckets cannot be read", "[passes]") {
  const std::string workload = R"(
machine: {tiles: 8}
tensors:
  x: {shape: [4, 1024]}
ops:
  - {name: a, op: sparse_fc, inputs: [x, x], passes: [grad_weights], weights: {shape: [1024, 1024], density: 0.001}}
  - {name: b, op: relu, inputs: [a.grad_weights]}
)";
  const std::string use_dense = GENERATE("false", "auto");
  CHECK_THROWS_WITH(job_of(workload, {"ops.a.use_dense=" + use_dense}),
                    Contains("ops.b: 'a.grad_weights' lies in sparse buckets"));
  CHECK_NOTHROW(job_of(workload, {"ops.a.use_dense=true"}));
}

}  // namespace tilesim
