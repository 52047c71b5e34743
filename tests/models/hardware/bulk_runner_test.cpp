// The plain twin of every short cut here is a run with a trace. Each tile is then a module that
// runs every statement itself.
#include "models/hardware/bulk_runner.hpp"

#include <fmt/core.h>

#include "tests/models/hardware/random_program.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

Profile tile_by_tile(const Program& program, const Machine& machine) {
  Recorder recorder({.tiles = machine.tiles});
  return simulate({{&program, 1}}, machine, {.recorder = &recorder});
}

void check_against_a_trace(const Job& job) {
  CHECK(run_job(job, {}).simulation->profile ==
        run_job(job, {.details = true}).simulation->profile);
}

/// Its buckets have no slack, so a skewed pattern spills.
constexpr const char* spilling_layer = R"(
machine: {tiles: 48}
tensors:
  x: {shape: [16, 192]}
  w: {shape: [192, 192], weight: true}
ops:
  - {name: h, op: matmul, inputs: [x, w]}
  - {name: y, op: sparse_fc, inputs: [h], bucket_oversize: 0,
     weights: {shape: [128, 192], density: 0.1}}
train: {loss: y, optimizer: sgd})";

constexpr const char* replicated_pipeline = R"(
machine: {tiles: 48}
tensors:
  x: {shape: [8, 64], location: host}
  w0: &weight {shape: [64, 64], weight: true}
  w1: *weight
ops:
  - {name: h, op: matmul, inputs: [x, w0], stage: 0}
  - {name: g, op: gelu, inputs: [h]}
  - {name: y, op: matmul, inputs: [g, w1], stage: 1}
train: {loss: y, optimizer: adamw, accumulation: 6, state: {location: remote, sharded: true}})";

}  // namespace

TEST_CASE("Tiles that run in bulk take as long as tiles that run alone", "[hardware]") {
  FOR_SEEDS(dice, 300);
  const Machine machine = random_machine(dice);
  const Program program = random_program(dice, machine);
  CHECK(simulate(program, machine) == tile_by_tile(program, machine));
}

TEST_CASE("Holding tiles at transfers and at calls delays nothing", "[hardware]") {
  FOR_SEEDS(dice, 1000);
  const Machine machine = random_machine(dice);
  const Program program = random_program_with_transfers(dice, machine);
  CHECK(simulate(program, machine) == tile_by_tile(program, machine));
}

TEST_CASE("Sparse work that is looked up by its key equals the work itself", "[hardware]") {
  FOR_SEEDS(dice, 12);
  check_against_a_trace(
      job_of(spilling_layer, {fmt::format("machine.tiles={}", dice.between(8, 64)),
                              fmt::format("ops.y.weights.skew={}", dice.among({0.3, 1.0})),
                              fmt::format("run.seed={}", dice.between(0, 99))}));
}

TEST_CASE("Replicas of a training pipeline take as long in bulk as tile by tile", "[hardware]") {
  const Count replicas = GENERATE(1, 3, 8);
  const Count io_tiles = GENERATE(0, 32);
  check_against_a_trace(job_of(replicated_pipeline, {fmt::format("run.replicas={}", replicas),
                                                     fmt::format("run.io_tiles={}", io_tiles)}));
}

}  // namespace tilesim
