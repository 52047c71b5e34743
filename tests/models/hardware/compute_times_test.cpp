#include "models/hardware/compute_times.hpp"

#include "models/compiler/compile.hpp"
#include "models/hardware/barrel.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/random_graph.hpp"
#include "tests/support/threads.hpp"

namespace tilesim {
namespace {

/// Compares the compute sets of a workload with the result of timing every tile.
void check_against_timing_each_tile(const Job& job) {
  const Compiled compiled = compile(job.workload, job.machine);
  std::vector<Cycles> times;
  std::vector<Cycles> plain_times;
  Counters counters;
  Counters plain_counters;
  for (const std::shared_ptr<Action>& action : compiled.programs.front().actions) {
    const auto* compute = std::get_if<Compute>(&action->content);
    if (compute == nullptr) {
      continue;
    }
    std::ranges::copy(compute_times(*compute, job.machine, counters).all(),
                      std::back_inserter(times));
    for (Count number = 0; number < job.machine.tiles; ++number) {
      if (const std::span<const Launch> own = compute->on(id_at<TileId>(number)); !own.empty()) {
        plain_times.push_back(compute_set_cycles(own, job.machine.tile, plain_counters));
      }
    }
  }
  CHECK(times == plain_times);
  CHECK(counters == plain_counters);
}

}  // namespace

TEST_CASE("Timing alike tiles once changes nothing in a random graph", "[hardware]") {
  FOR_SEEDS(dice, 40);
  const std::string workload = GraphWriter(dice).write();
  check_against_timing_each_tile(
      job_of(workload, {fmt::format("machine.tiles={}", dice.between(4, 48))}));
}

TEST_CASE("Timing alike tiles once changes nothing in layers of ragged sizes", "[hardware]") {
  FOR_SEEDS(dice, 40);
  const std::string workload = fmt::format(
      R"(
tensors:
  x: {{shape: [1, {0}, {1}, {1}], dtype: {3}}}
  w: {{shape: [{2}, {0}, 3, 3], dtype: {3}}}
  b: {{shape: [{2}], dtype: {3}}}
ops:
  - {{name: c, op: conv, inputs: [x, w, b], pads: [1, 1, 1, 1]}}
  - {{name: r, op: relu, inputs: [c]}}
  - {{name: y, op: softmax, inputs: [r]}}
outputs: [y]
)",
      dice.between(1, 70), dice.between(3, 14), dice.between(1, 40), dice.among({"half", "float"}));
  check_against_timing_each_tile(
      job_of(workload, {fmt::format("machine.tiles={}", dice.between(8, 64))}));
}

TEST_CASE("A whole chip's tiles are timed on several threads", "[hardware][threads]") {
  const Threads threads(4);
  check_against_timing_each_tile(job_of(R"(
tensors: {x: {shape: [500, 700], dtype: half}}
ops: [{name: y, op: softmax, inputs: [x]}]
outputs: [y]
)",
                                        {"machine.tiles=1472"}));
}

}  // namespace tilesim
