#include "sim/run/memory_bound.hpp"

#include <fmt/core.h>

#include "sim/run/build.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/random_graph.hpp"

namespace tilesim {
namespace {

/// x takes 4 KiB, each weight 16 KiB, and each result 4 KiB.
constexpr const char* two_layers = R"(
machine: {tiles: 4, chips: 2, overhead: {stack: 100 B}}
tensors:
  x: {shape: [16, 64]}
  v: {shape: [64, 64], weight: true}
  w: {shape: [64, 64], weight: true}
ops:
  - {name: h, op: matmul, inputs: [x, v]}
  - {name: y, op: matmul, inputs: [h, w]})";

Count bound_of(const std::string& workload, const Strings& overrides = {}) {
  const Job job = job_of(workload, overrides);
  return memory_bound(job.workload, job.machine).tile_bytes.count();
}

void check_bound_holds(const std::string& workload, const Strings& overrides) {
  CAPTURE(workload, overrides);
  CHECK(bound_of(workload, overrides) <=
        build_to_fit(job_of(workload, overrides), {KeptCode::None}).memory.fullest.total().count());
}

/// Without these the real need is close to the bound, and so tests it.
Strings without_overheads(Strings overrides) {
  for (const char* key : {"stack", "vertex_code", "control_code", "exchange_code"}) {
    overrides.push_back(fmt::format("machine.overhead.{}=0", key));
  }
  return overrides;
}

}  // namespace

TEST_CASE("The memory bound is the stack, and an even share of what must be live", "[run]") {
  constexpr Count kib = 1024;
  CHECK(bound_of(two_layers) == 100 + 36 * kib / 4);
  CHECK(bound_of(two_layers, {"machine.tiles=34", "run.io_tiles=32"}) == 100 + 36 * kib / 2);
  // One weight at a time, beside one activation.
  CHECK(bound_of(two_layers, {"run.isolate=true"}) == 100 + 20 * kib / 4);
  CHECK(bound_of(two_layers, {"ops.y.chip=1"}) == 100 + 20 * kib / 4);
  CHECK(bound_of(two_layers, {"tensors.v.location=remote", "tensors.w.location=remote"}) ==
        100 + 20 * kib / 4);
  CHECK(bound_of(two_layers, {"tensors.w.mapping={tile: 2}"}) == 100 + 16 * kib);
}

TEST_CASE("Sparse weights count as their buckets, and not as a dense matrix", "[run]") {
  const std::string layer = R"(
machine: {tiles: 16}
tensors: {x: {shape: [4, 2048]}}
ops: [{name: y, op: sparse_fc, inputs: [x], weights: {shape: [2048, 2048], density: 0.01}}])";
  CHECK(bound_of(layer) > 2048 * 2048 / 100 * 4 / 16);
  check_bound_holds(layer, without_overheads({}));
  CHECK(bound_of(layer, {"ops.y.use_dense=true"}) > 2048 * 2048 * 4 / 16);
}

TEST_CASE("An isolated product holds all its weights, though it reads them in rounds", "[run]") {
  // 16 MiB of weights, on 2.4 MiB of tiles.
  const Job job = job_of(R"(
machine: {tiles: 4}
run: {isolate: true}
tensors: {x: {shape: [1, 2048]}, w: {shape: [2048, 2048], weight: true}}
ops: [{name: y, op: matmul, inputs: [x, w]}])");
  CHECK(build_to_fit(job, {KeptCode::None}).memory.fullest.total() > Bytes(4 << 20));
  CHECK(plan_job(job).overflows());
}

TEST_CASE("The memory bound never passes the need of a random graph", "[run]") {
  FOR_SEEDS(dice, 400);
  GraphWriter writer(dice);
  const std::string workload = writer.write_with_end();
  const Strings overrides = random_memory_settings(dice, writer);
  check_bound_holds(workload, without_overheads(overrides));
}

}  // namespace tilesim
