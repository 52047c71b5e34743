#include <fmt/core.h>

#include "sim/report/report.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/random_graph.hpp"

namespace tilesim {
namespace {

Strings odd_machine(Dice& dice) {
  const auto set = [&](const char* key, std::initializer_list<const char*> values) {
    return fmt::format("machine.{}={}", key, dice.among(values));
  };
  return {set("tiles", {"1", "2", "3", "7", "33"}),
          set("tile.workers", {"1", "5", "6", "12"}),
          set("tile.pipeline_depth", {"1", "6", "8"}),
          set("tile.memory", {"100", "12 KiB", "24 KiB", "624 KiB", "624 KiB", "1 GiB"}),
          set("tile.load_bytes", {"1", "16", "100"}),
          set("tile.store_bytes", {"1", "8", "100"}),
          set("tile.vector_bytes", {"1", "6", "8", "64"}),
          set("tile.amp_units", {"1", "3", "16"}),
          set("tile.amp_macs.half_float", {"1", "3", "4"}),
          set("exchange.bytes_per_cycle", {"1", "3", "4", "64"}),
          set("exchange.tiles_per_bus", {"1", "2"}),
          set("exchange.shortest_run", {"0", "16", "1000"}),
          set("exchange.columns", {"1", "3", "16"}),
          set("sync.cycles", {"0", "78"}),
          set("gateway.duplex", {"full", "half"}),
          set("gateway.packet_in", {"4", "1024"}),
          set("link.bandwidth", {"1 MB/s", "32 GB/s"}),
          set("link.latency", {"0 ns", "1 ms"}),
          set("link.topology", {"ladder", "ring", "torus", "full"})};
}

/// A sparse layer, a convolution and a collective, which the random graphs lack.
std::string random_layers(Dice& dice) {
  const Count side = 4 * dice.between(1, 8);
  return fmt::format(R"(
tensors:
  x: {{shape: [{1}, {0}], dtype: {2}}}
  image: {{shape: [1, {1}, {0}, 5], dtype: {2}}}
  filters: {{shape: [3, {1}, 3, 2], dtype: {2}, weight: true}}
ops:
  - {{name: s, op: sparse_fc, inputs: [x, x], block: {3}, passes: [forward, grad_input, grad_weights],
     weights: {{shape: [{0}, {0}], density: 0.3, skew: {4}}}}}
  - {{name: sum, op: all_reduce, inputs: [s]}}
  - {{name: c, op: conv, inputs: [image, filters], pads: 1}}
  - {{name: p, op: max_pool, inputs: [c], kernel: 2}})",
                     side, dice.between(1, 9), dice.among({"float", "half"}), dice.among({1, 4}),
                     dice.between(0, 1));
}

}  // namespace

TEST_CASE("On an odd machine a random graph is right, or is said not to fit", "[whole]") {
  FOR_SEEDS(dice, 400);
  GraphWriter writer(dice);
  const bool has_layers = dice.one_in(3);
  const std::string workload = has_layers ? random_layers(dice) : writer.write_with_end();
  Strings overrides = has_layers ? Strings{} : random_supplies(dice, writer);
  std::ranges::move(odd_machine(dice), std::back_inserter(overrides));
  overrides.push_back(fmt::format("run.replicas={}", dice.between(1, 3)));
  CAPTURE(workload, overrides);

  const Job job = job_of(workload, overrides);
  const Result result = run_job(job, {.check = true});
  if (result.simulation->memory.fits) {
    CHECK(result.check_passed());
    CHECK(run_job(job).simulation->profile == result.simulation->profile);
  } else {
    CHECK(job.machine.tile.memory < Bytes(624 * 1024));
    CHECK_THAT(overflow_message(result), Contains("needs"));
  }
}

}  // namespace tilesim
