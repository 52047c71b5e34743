#include <cmath>
#include <numeric>

#include "tests/models/compiler/passes/training/networks.hpp"

namespace tilesim {
namespace {

// The loss is the mean of w², so the gradient of each of the four elements is w / 2.
constexpr const char* bowl = R"(
machine: {tiles: 4}
tensors: {w: {shape: [4], weight: true, data: ramp}}
ops: [{name: loss, op: mul, inputs: [w, w]}]
train: {loss: loss, learning_rate: 0.1, weight_decay: 0.2, momentum: 0.5, betas: [0.8, 0.9], epsilon: 0.25}
run: {steps: 3})";

double length_of(const Numbers& vector) {
  return std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

/// The textbook formulas, for `bowl`.
Numbers trained_by_formula(const std::string& optimiser) {
  Numbers w{0, 1, 2, 3};
  Numbers m(w.size());
  Numbers v(w.size());
  for (int step = 1; step <= 3; ++step) {
    Numbers direction;
    for (std::size_t i = 0; i < w.size(); ++i) {
      const double gradient = w[i] / 2;
      const double decay = 0.2 * w[i];
      if (optimiser == "sgd") {
        direction.push_back(gradient + decay);
      } else if (optimiser == "momentum") {
        v[i] = 0.5 * v[i] + gradient + decay;
        direction.push_back(v[i]);
      } else {
        m[i] = 0.8 * m[i] + 0.2 * gradient;
        v[i] = 0.9 * v[i] + 0.1 * gradient * gradient;
        const double root = std::sqrt(v[i] / (1 - std::pow(0.9, step)));
        direction.push_back(m[i] / (1 - std::pow(0.8, step)) / (root + 0.25) + decay);
      }
    }
    const double trust = optimiser == "lamb" ? length_of(w) / length_of(direction) : 1;
    for (std::size_t i = 0; i < w.size(); ++i) {
      w[i] -= 0.1 * trust * direction[i];
    }
  }
  return w;
}

}  // namespace

TEST_CASE("Each optimiser follows its formula, wherever its state lies", "[training]") {
  const std::string optimiser = GENERATE("sgd", "momentum", "adamw", "lamb");
  const std::string state = GENERATE("{}", "{sharded: true}", "{location: remote}",
                                     "{location: remote, sharded: true}", "{m: half, v: half}");
  CAPTURE(optimiser, state);
  const Result result =
      checked_run(bowl, {"train.optimizer=" + optimiser, "train.state=" + state, "run.replicas=3"});
  const double margin = state.ends_with("half}") ? 2e-3 : 1e-5;
  CHECK_THAT(output_named(result, "w"),
             Catch::Approx(trained_by_formula(optimiser)).margin(margin));
}

TEST_CASE("The check allows for Adam's magnifying of mere rounding", "[training]") {
  // A norm's results have a mean of 0, so the true gradient is 0 too.
  const Result result = checked_run(R"(
machine: {tiles: 4}
tensors: {x: {shape: [8, 32]}, w: {shape: [32, 24], weight: true}}
ops:
  - {name: y, op: matmul, inputs: [x, w]}
  - {name: loss, op: layer_norm, inputs: [y]}
train: {loss: loss, optimizer: lamb, epsilon: 1e-20}
run: {steps: 2})");
  CHECK(result.checks->back().name == "w");
  CHECK(result.checks->back().tolerance > 0.01);
}

TEST_CASE("Each optimiser trains weights of each floating type", "[training]") {
  const std::string optimiser = GENERATE("sgd", "momentum", "adamw", "lamb");
  const auto [type, precision] =
      GENERATE(table<std::string, double>({{"half", 0.005}, {"bfloat16", 0.03}, {"fp8", 0.4}}));
  CAPTURE(optimiser, type);
  const Result result =
      checked_run(bowl, {"train.optimizer=" + optimiser, "tensors.w.dtype=" + type,
                         "ops=[{name: x, op: cast, inputs: [w], dtype: float}, "
                         "{name: loss, op: mul, inputs: [x, x]}]"});
  CHECK_THAT(output_named(result, "w"),
             Catch::Approx(trained_by_formula(optimiser)).margin(precision));
}

}  // namespace tilesim
