// How a step is divided must change its time and memory, but not what it learns.
#include <fmt/core.h>

#include "models/core/random.hpp"
#include "sim/input/formats/npy.hpp"
#include "tests/models/compiler/passes/training/networks.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

constexpr Count samples_a_step = 36;
constexpr Count training_steps = 3;
constexpr Count features = 4;

constexpr const char* residual_block = R"(
tensors: {x: {}, w: {shape: [4, 4], weight: true}, bias: {shape: [4], weight: true}}
ops:
  - {name: h, op: matmul, inputs: [x, w]}
  - {name: biased, op: add, inputs: [h, bias]}
  - {name: thinned, op: dropout, inputs: [biased], rate: 0.25}
  - {name: active, op: tanh, inputs: [thinned]}
  - {name: y, op: add, inputs: [active, x]})";

// It has a call, dropout, a skip connection, and a tied, a scalar and a frozen weight.
constexpr const char* varied_network = R"(
machine: {tiles: 4}
params: {batch: 1}
tensors:
  x: {shape: [$batch, 4], location: host}
  tied: {shape: [4, 4], weight: true}
  gain: {shape: [], weight: true}
  fixed: {shape: [4, 4], weight: true, frozen: true}
ops:
  - {name: first, op: matmul, inputs: [x, tied]}
  - {name: second, op: call, file: block.yaml, inputs: {x: first}, repeat: 2}
  - {name: third, op: matmul, inputs: [second, fixed]}
  - {name: scaled, op: mul, inputs: [third, gain]}
  - {name: fourth, op: mul, inputs: [scaled, first]}
  - {name: turned, op: transpose, inputs: [tied]}
  - {name: decoded, op: matmul, inputs: [fourth, turned]}
  - {name: error, op: sub, inputs: [decoded, x]}
  - {name: loss, op: mul, inputs: [error, error]}
outputs: {loss: host}
train: {loss: loss, learning_rate: 0.05, weight_decay: 0.1, epsilon: 0.01})";

/// The overrides that share out the same samples among micro-batches and replicas.
Strings divided_among(Count accumulation, Count replicas, const Scratch& scratch) {
  const Count batch = samples_a_step / (accumulation * replicas);
  const TensorType type{{training_steps * accumulation, replicas, batch, features},
                        ElementType::Float};
  const std::string samples = to_npy(Array::random(type, RandomKey(0), 1));
  return {fmt::format("run.steps={}", training_steps),
          fmt::format("train.accumulation={}", accumulation),
          fmt::format("run.replicas={}", replicas),
          fmt::format("params.batch={}", batch),
          "tensors.x.data=" + scratch.write("x.npy", samples),
          "ops.second.file=" + scratch.write("block.yaml", residual_block)};
}

void add_random_placement(Strings& overrides, Dice& dice) {
  const std::string key = dice.among({"stage", "stage", "stage", "execution_phase", "chip"});
  Count place = 0;
  for (const char* op : {"second", "third", "fourth"}) {
    place += dice.between(0, 1);
    overrides.push_back(fmt::format("ops.{}.{}={}", op, key, place));
  }
  if (dice.one_in(2)) {
    overrides.emplace_back("ops.fourth.chip=0");  // Beside the tied weight's first reader.
  }
  overrides.push_back(fmt::format("train.pipeline={}",
                                  dice.among({"fused", "grouped", "interleaved", "sequential"})));
}

void add_random_settings(Strings& overrides, Dice& dice) {
  const auto sometimes = [&](const Strings& settings) {
    if (dice.one_in(3)) {
      overrides.insert(overrides.end(), settings.begin(), settings.end());
    }
  };
  overrides.push_back(fmt::format("train.recompute={}", dice.among({"none", "calls", "stages"})));
  sometimes({"train.state.location=remote"});
  sometimes({"train.state.sharded=true"});
  sometimes({"tensors.tied.location=remote",
             fmt::format("tensors.tied.sharded={}", dice.among({true, false}))});
  sometimes({"run.batch_serialization.factor=2",
             fmt::format("run.batch_serialization.schedule={}",
                         dice.among({"isomorphic", "scheduler", "overlap_on_compute"}))});
  sometimes({"machine.tiles=36", "run.io_tiles=32",
             fmt::format("run.host_overlap={}", dice.among({"inner_loop", "loops"}))});
  sometimes({"run.outline=false"});
}

}  // namespace

TEST_CASE("Every division of a step trains the same weights", "[training]") {
  FOR_SEEDS(dice, 32);
  const Scratch scratch;
  const std::string optimiser = fmt::format("train.optimizer={}", optimiser_names.at(seed % 4));
  Strings plain = divided_among(1, 1, scratch);
  plain.push_back(optimiser);
  const Result expected = checked_run(varied_network, plain);

  const auto [accumulation, replicas] = dice.among<std::pair<Count, Count>>(
      {{1, 1}, {1, 3}, {2, 2}, {3, 1}, {6, 3}, {9, 2}, {18, 1}});
  Strings divided = divided_among(accumulation, replicas, scratch);
  divided.push_back(optimiser);
  add_random_placement(divided, dice);
  add_random_settings(divided, dice);
  CAPTURE(divided);
  const Result result = checked_run(varied_network, divided);
  for (const char* name : {"tied", "gain", "second/0/w", "second/1/bias", "loss"}) {
    CAPTURE(name);
    CHECK_THAT(output_named(result, name),
               Catch::Approx(output_named(expected, name)).margin(1e-3));
  }
  // With values every turn and replica is simulated. Without, most are only counted.
  CHECK(timed_run(varied_network, divided).profile == result.simulation->profile);
}

TEST_CASE("The backward pass sees state as its own micro-batch did", "[training]") {
  // The factor is 1, 2, 3 and 4 in turn, so the gradient's mean is 2.5.
  const Result result = checked_run(
      R"(
machine: {tiles: 4}
tensors:
  w: {shape: [1], weight: true, data: 0}
  factor: {shape: [1], weight: true, data: 1}
  one: {shape: [1], data: 1}
ops:
  - {name: y, op: mul, inputs: [w, factor], stage: 0}
  - {name: next, op: add, inputs: [factor, one]}
  - {name: loss, op: mul, inputs: [y, one]}
updates: {factor: next}
train: {loss: loss, learning_rate: 1, accumulation: 4})",
      {fmt::format("tensors.factor.location={}", GENERATE("chip", "remote")),
       fmt::format("ops.loss.stage={}", GENERATE(0, 1)),
       fmt::format("train.recompute={}", GENERATE("none", "stages"))});
  CHECK(output_named(result, "w") == Numbers{-2.5});
  CHECK(output_named(result, "factor") == Numbers{5});
}

TEST_CASE("Overlapping both loops with the host is quicker than the inner alone", "[training]") {
  const Count accumulation = GENERATE(1, 3);
  const auto run_with = [&](const std::string& overlap) {
    return checked_run(staged_network(1), {"machine.tiles=36", "run.io_tiles=32", "run.steps=4",
                                           "tensors.y0.location=host", "outputs={y1: host}",
                                           fmt::format("train.accumulation={}", accumulation),
                                           "run.host_overlap=" + overlap});
  };
  const Result inner = run_with("inner_loop");
  const Result both = run_with("loops");
  if (accumulation > 1) {  // Otherwise `inner_loop` overlaps nothing, and pays for nothing.
    CHECK(both.simulation->profile.cycles < inner.simulation->profile.cycles);
  }
  CHECK(output_named(both, "y1") == output_named(inner, "y1"));
  CHECK(output_named(both, "a0") == output_named(run_with("just_in_time"), "a0"));
}

}  // namespace tilesim
