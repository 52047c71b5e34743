#include "tests/support/threads.hpp"

#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {

TEST_CASE("The number of threads changes no figure and no value", "[whole][threads]") {
  const Scratch scratch;
  const std::string workload = scratch.write("all.yaml", R"(
machine: {tiles: 300}
tensors:
  x: {shape: [96, 256], location: host}
  w: {shape: [256, 512], weight: true}
  image: {shape: [1, 16, 32, 32]}
  filters: {shape: [32, 16, 3, 3], weight: true}
ops:
  - {name: h, op: matmul, inputs: [x, w]}
  - {name: g, op: softmax, inputs: [h]}
  - {name: s, op: sparse_fc, inputs: [g], weights: {shape: [256, 512], density: 0.1, skew: 0.5}}
  - {name: y, op: all_reduce, inputs: [s]}
  - {name: c, op: conv, inputs: [image, filters]}
  - {name: z, op: reduce, inputs: [c], dims: [2]}
run: {replicas: 2, steps: 2})");
  const auto run_on = [&](Count count) {
    const Threads threads(count);
    const Reply reply = command({"run", workload, "--check", "--json", "--dump", scratch.path("")});
    REQUIRE(reply.code == 0);
    return reply.out + read_file(scratch.path("y.npy")) + read_file(scratch.path("z.npy"));
  };
  CHECK((run_on(1) == run_on(4)));
}

}  // namespace tilesim
