#include "models/compiler/passes/isomorphism.hpp"
#include "models/compiler/passes/slice_matching.hpp"
#include "tests/models/compiler/passes/training/networks.hpp"

namespace tilesim {
namespace {

// Two equal products read x, and their gradients lie between tensors of the whole batch. So only x
// leads the matching to them. The first slice differentiates p first, and the last slice q.
constexpr const char* two_branches = R"(
machine: {tiles: 8}
tensors:
  x: {shape: [4, 8], location: remote}
  a: {shape: [8, 8], weight: true}
  b: {shape: [8, 8], weight: true}
ops:
  - {name: at, op: transpose, inputs: [a]}
  - {name: bt, op: transpose, inputs: [b]}
  - {name: p, op: matmul, inputs: [x, at]}
  - {name: q, op: matmul, inputs: [x, bt]}
  - {name: of_q, op: reduce, inputs: [q], dims: [0]}
  - {name: of_p, op: reduce, inputs: [p], dims: [0]}
  - {name: loss, op: mul, inputs: [of_p, of_q]}
train: {loss: loss}
run: {batch_serialization: {factor: 2, schedule: scheduler}})";

OpId sliced_op(const Graph& graph, const std::string& name, Count slice) {
  const auto op = std::ranges::find_if(graph.ops, [&](const Op& candidate) {
    return candidate.full_name() == name && candidate.slice == slice;
  });
  REQUIRE(op != graph.ops.end());
  return id_at<OpId>(op - graph.ops.begin());
}

}  // namespace

TEST_CASE("An op without a gradient is refused by name, unless none must pass it", "[training]") {
  const std::string workload = R"(
tensors: {x: {shape: [4], weight: true}, dy: {shape: [4], weight: true}}
ops:
  - {name: slope, op: gelu_grad, inputs: [x, dy]}
train: {loss: slope})";
  CHECK_THROWS_WITH(job_of(workload), Contains("job.yaml:4") && Contains("ops.slope") &&
                                          Contains("gelu_grad") && Contains("no gradient"));
  CHECK_NOTHROW(job_of(workload, {"tensors.x.frozen=true"}));
}

TEST_CASE("The first layer needs no gradient of its input", "[training]") {
  const auto products_with = [](const Strings& overrides) {
    const Job job = job_of(staged_network(1), overrides);
    return std::ranges::count_if(job.workload.schedule.graph.ops, [](const Op& op) {
      return op.operation && op.operation->name() == "matmul";
    });
  };
  CHECK(products_with({}) == 5);
  CHECK(products_with({"tensors.a0.frozen=true"}) == 3);
  // No rule reads the second product's result, so only the first runs again.
  CHECK(products_with({"train.recompute=stages"}) == 6);
}

TEST_CASE("Backward ops that look alike find their twins by their neighbours", "[training]") {
  const Job job = job_of(two_branches, {"run.merge_exchanges=false"});
  const Schedule& schedule = job.workload.schedule;
  const Graph& graph = schedule.graph;
  const std::array p{sliced_op(graph, "p.grad_b", 0), sliced_op(graph, "p.grad_b", 1)};
  const std::array q{sliced_op(graph, "q.grad_b", 0), sliced_op(graph, "q.grad_b", 1)};
  // The ops themselves are alike, and taking the first candidate would pair p with q.
  REQUIRE(isomorphism_score(graph, graph.readers(), p[0], q[1], 1) ==
          isomorphism_score(graph, graph.readers(), p[0], p[1], 1));
  REQUIRE(p[0] < q[0]);
  REQUIRE(q[1] < p[1]);

  const std::vector<SlicePosition> positions = match_slices(graph, schedule.order, 2);
  for (const std::array<OpId, 2>& twins : {p, q}) {
    REQUIRE(positions[index(twins[0])].position);
    CHECK(positions[index(twins[1])].position == positions[index(twins[0])].position);
  }
}

TEST_CASE("The gradient of a value that all slices read is summed slice by slice", "[training]") {
  const Result result = checked_run(R"(
machine: {tiles: 8}
tensors: {x: {shape: [4, 8]}, w: {shape: [8, 8], weight: true}}
ops:
  - {name: turned, op: transpose, inputs: [w]}
  - {name: y, op: matmul, inputs: [x, turned]}
  - {name: loss, op: tanh, inputs: [y]}
train: {loss: loss}
run: {batch_serialization: {factor: 4}})");
  Counts slices;
  for (const ScheduledOp& op : result.schedule) {
    if (op.name == "y.grad_b" || op.name == "y.sum") {
      slices.push_back(op.slice.value_or(-1));
    }
  }
  CHECK(slices == Counts{0, 0, 1, 1, 2, 2, 3, 3});
}

}  // namespace tilesim
