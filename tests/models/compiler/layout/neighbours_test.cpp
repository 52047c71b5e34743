#include "models/compiler/layout/neighbours.hpp"

#include "tests/support/jobs.hpp"

namespace tilesim {

TEST_CASE("A product's neighbours are found through views and pointwise ops", "[layout]") {
  const Job job = job_of(R"(
tensors: {x: {shape: [32, 16]}, w: {shape: [16, 48]}, v: {shape: [12, 8]}, u: {shape: [32, 8]}}
ops:
  - {name: first, op: matmul, inputs: [x, w]}
  - {name: act, op: relu, inputs: [first]}
  - {name: parts, op: split, inputs: [act], axis: 1, at: 12}
  - {name: plain, op: matmul, inputs: [parts, v]}
  - {name: turned, op: transpose, inputs: [parts.rest]}
  - {name: across, op: matmul, inputs: [turned, u]})");
  const Graph& graph = job.workload.schedule.graph;
  const NeighbourTable table = find_neighbours(graph);
  const auto of = [&](const std::string& name) {
    return table.at(std::ranges::find(graph.ops, name, &Op::name)->operation);
  };
  // A quarter of the result is summed along its columns, and the rest along its rows.
  CHECK(of("first").percent_transposed == Counts{25, 75});
  CHECK(of("first").passes == 1);
  CHECK(of("first").is_computed == std::vector{false, false});
  CHECK(of("across").is_computed == std::vector{true, false});
  CHECK_FALSE(of("across").is_read);
}

TEST_CASE("A trained product's neighbours include its gradients", "[layout]") {
  const std::string partials = GENERATE("half", "float");
  const Job job = job_of(R"(
tensors:
  x: {shape: [32, 16], dtype: half}
  u: {shape: [16, 16], dtype: half, weight: true}
  w: {shape: [16, 48], dtype: half, weight: true}
ops: [{name: h, op: matmul, inputs: [x, u]}, {name: y, op: matmul, inputs: [h, w]}]
train: {loss: y, accumulation: 4})",
                         {"run.partials=" + partials});
  const Graph& graph = job.workload.schedule.graph;
  const NeighbourTable table = find_neighbours(graph, 4);
  const auto of = [&](const std::string& name) {
    const auto op = std::ranges::find_if(
        graph.ops, [&](const Op& other) { return other.full_name() == name && !other.is_view; });
    return table.at(op->operation);
  };
  // The gradient of x is not needed, so only the update moves u.
  CHECK(of("h").percent_moved == Counts{0, 25});
  CHECK(of("y").percent_moved == Counts{0, 125});
  CHECK(of("y.grad_a").is_computed[1]);
  CHECK(of("y.grad_b").percent_transposed == Counts{partials == "half" ? 0 : 25, 25});
}

TEST_CASE("A weight's gradient and its update are quicker when planned together", "[layout]") {
  const std::string forward = R"(machine: {tiles: 48}
run: {partials: half}
tensors: {x: {shape: [256, 192], dtype: half}, w: {shape: [192, 512], dtype: half, weight: true}}
ops:
  - {name: y, op: matmul, inputs: [x, w]}
  - {name: loss, op: tanh, inputs: [y]}
)";
  // The same passes, but listed as ops that have nothing to do with each other.
  const std::string apart = R"(  - {name: dy, op: relu, inputs: [loss]}
  - {name: dw, op: matmul, inputs: [x, dy], transpose_a: true}
  - {name: updated, op: add, inputs: [w, dw]}
)";
  CHECK(timed_run(forward + "train: {loss: loss}").profile.cycles <
        timed_run(forward + apart).profile.cycles);
}

}  // namespace tilesim
