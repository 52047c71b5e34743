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

}  // namespace tilesim
