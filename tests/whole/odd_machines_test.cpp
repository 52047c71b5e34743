#include <fmt/core.h>

#include "sim/report/report.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/random_graph.hpp"

namespace tilesim {
namespace {

/// An override that gives a key one of its values.
std::string random_choice(Dice& dice, const std::string& key,
                          std::initializer_list<const char*> values) {
  return fmt::format("{}={}", key, dice.among(values));
}

Strings odd_machine(Dice& dice) {
  const auto set = [&](const std::string& key, std::initializer_list<const char*> values) {
    return random_choice(dice, "machine." + key, values);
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

/// A cache that is written and read at run-time indices, between products that placement can part.
constexpr const char* cache_workload = R"(
params: {rows: 1, width: 1, slots: 1, type: float}
tensors:
  x: {shape: [$rows, $width], dtype: $type, location: host}
  w: {shape: [$width, $width], dtype: $type, weight: true}
  cache: {shape: [$slots, $width], dtype: $type}
  written: {shape: [$rows], dtype: int, location: host}
  scores: {shape: [$slots], dtype: $type, location: host}
ops:
  - {name: new, op: matmul, inputs: [x, w]}
  - {name: filled, op: scatter, inputs: [cache, written, new]}
  - {name: best, op: top_k, inputs: [scores], k: 1}
  - {name: found, op: gather, inputs: [filled, best.indices]}
  - {name: y, op: matmul, inputs: [found, w]}
updates: {cache: filled}
outputs: {y: host, best: chip})";

/// A classifier whose table of words is also its last weight. With a tiny epsilon, Adam would
/// turn the rounding of a gradient near zero into a whole step.
constexpr const char* training_workload = R"(
params: {rows: 1, width: 1, slots: 1, type: float}
tensors:
  words: {shape: [$rows], dtype: int, location: host}
  labels: {shape: [$rows], dtype: int, location: host}
  table: {shape: [$slots, $width], dtype: $type, weight: true}
  w: {shape: [$width, $width], dtype: $type, weight: true}
ops:
  - {name: found, op: gather, inputs: [table, words]}
  - {name: hidden, op: matmul, inputs: [found, w]}
  - {name: active, op: gelu, inputs: [hidden]}
  - {name: kept, op: dropout, inputs: [active], rate: 0.25}
  - {name: logits, op: matmul, inputs: [kept, table], transpose_b: true}
  - {name: loss, op: cross_entropy, inputs: [logits, labels]}
train: {loss: loss, epsilon: 0.001})";

/// The sizes and the placement of either workload.
Strings random_sizes_and_placement(Dice& dice) {
  Strings overrides{fmt::format("params.rows={}", dice.between(1, 9)),
                    fmt::format("params.width={}", dice.between(2, 24)),
                    fmt::format("params.slots={}", dice.between(3, 40)),
                    random_choice(dice, "params.type", {"float", "half"}),
                    random_choice(dice, "tensors.w.location", {"chip", "remote"})};
  if (!dice.one_in(3)) {
    overrides.push_back(random_choice(dice, "run.place", {"chips", "stages"}));
    overrides.push_back(random_choice(dice, "run.chips_per_replica", {"null", "2", "3"}));
  }
  return overrides;
}

Strings random_cache_settings(Dice& dice) {
  return {random_choice(dice, "run.steps", {"1", "3", "14"}),
          dice.among({"tensors.cache.location=chip", "tensors.cache.location=remote",
                      "tensors.cache.per_request=true"}),
          random_choice(dice, "tensors.written.dtype", {"int", "unsigned", "uint8", "int64"}),
          random_choice(dice, "ops.filled.fn", {"set", "add"}),
          random_choice(dice, "ops.best.k", {"1", "3"})};
}

Strings random_training_settings(Dice& dice) {
  return {random_choice(dice, "run.steps", {"1", "2"}),
          random_choice(dice, "train.optimizer", {"sgd", "momentum", "adamw", "lamb"}),
          random_choice(dice, "train.accumulation", {"1", "2", "9"}),
          random_choice(dice, "train.recompute", {"none", "stages"}),
          random_choice(dice, "train.pipeline", {"fused", "grouped", "interleaved", "sequential"}),
          random_choice(dice, "train.state.location", {"chip", "remote"}),
          random_choice(dice, "train.state.sharded", {"false", "true"})};
}

Strings joined(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void check_on_odd_machine(Dice& dice, const std::string& workload, const Strings& settings) {
  Strings overrides = joined(settings, odd_machine(dice));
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

}  // namespace

TEST_CASE("On an odd machine a random graph is right, or is said not to fit", "[whole]") {
  FOR_SEEDS(dice, 400);
  GraphWriter writer(dice);
  const bool has_layers = dice.one_in(3);
  const std::string workload = has_layers ? random_layers(dice) : writer.write_with_end();
  check_on_odd_machine(dice, workload, has_layers ? Strings{} : random_supplies(dice, writer));
}

TEST_CASE("On an odd machine an indexed cache is right, however it is placed", "[whole]") {
  FOR_SEEDS(dice, 100);
  const Strings sizes = random_sizes_and_placement(dice);
  check_on_odd_machine(dice, cache_workload, joined(sizes, random_cache_settings(dice)));
}

TEST_CASE("On an odd machine training is right, however it is placed", "[whole]") {
  FOR_SEEDS(dice, 100);
  const Strings sizes = random_sizes_and_placement(dice);
  check_on_odd_machine(dice, training_workload, joined(sizes, random_training_settings(dice)));
}

}  // namespace tilesim
