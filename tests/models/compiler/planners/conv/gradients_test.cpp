#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// A convolution and its gradients. Its own result stands for dy, which so has the right shape.
std::string three_passes(Count tiles, const Shape& image, const Shape& weights,
                         const std::string& keys, const std::string& type = "half") {
  return fmt::format(R"(machine: {{tiles: {0}}}
tensors:
  x: {{shape: {1}, dtype: {4}}}
  w: {{shape: {2}, dtype: {4}, weight: true}}
ops:
  - {{name: y, op: conv, inputs: [x, w], {3}}}
  - {{name: dx, op: conv_grad_input, inputs: [y, w], image: [{7}, {8}], {3}}}
  - {{name: dw, op: conv_grad_weights, inputs: [x, y], kernel: [{5}, {6}], {3}}}
outputs: [dx, dw])",
                     tiles, image, weights, keys, type, weights[2], weights[3], image[2], image[3]);
}

const auto& op_named(const Result& result, const std::string& name) {
  return *std::ranges::find_if(result.ops, [&](const auto& op) { return op.name == name; });
}

}  // namespace

TEST_CASE("The tiles give a convolution's gradients, whatever its shape", "[conv]") {
  FOR_SEEDS(dice, 80);
  const Count groups = dice.among<Count>({1, 1, 2, 5});
  const Count inputs = dice.among<Count>({1, 3, 16, 17});
  const auto pair = [&](Count least, Count most) {
    return fmt::format("{}, {}", dice.between(least, most), dice.between(least, most));
  };
  const std::string keys = fmt::format(
      "groups: {}, strides: [{}], dilations: [{}], pads: [{}, {}], partials: {}, "
      "memory_proportion: {}",
      groups, pair(1, 3), pair(1, 2), pair(0, 3), pair(0, 2), dice.among({"half", "float"}),
      dice.among({0.0, 0.6, 0.6}));
  const std::string workload = three_passes(
      dice.among({1, 3, 40}),
      {dice.between(1, 2), groups * inputs, dice.between(5, 9), dice.between(5, 9)},
      {groups * dice.among<Count>({1, 2, 9, 16}), inputs, dice.between(1, 3), dice.between(1, 3)},
      keys, dice.among({"half", "float"}));
  CAPTURE(workload);
  CHECK(checked_run(workload).check_passed());
}

TEST_CASE("The gradients of a strided 1 x 1 layer skip the pixels between", "[conv]") {
  const std::string workload = three_passes(6, {2, 16, 8, 7}, {32, 16, 1, 1}, "strides: 2");
  const Result result = checked_run(workload);
  CHECK(result.check_passed());
  CHECK(op_named(result, "dx").facts.front() == PlanFacts::value_type{"form", std::string("flat")});
}

TEST_CASE("A gradient of weights takes its taps in rounds to save memory", "[conv]") {
  const std::string workload = three_passes(4, {2, 16, 16, 16}, {16, 16, 3, 3}, "pads: 1");
  const Result quickest = checked_run(workload);
  const Result smallest = checked_run(workload, {"ops.dw.memory_proportion=0"});
  CHECK(op_named(quickest, "dw").facts.back() ==
        PlanFacts::value_type{"serial_taps", Counts{1, 1}});
  CHECK(op_named(smallest, "dw").facts.back() ==
        PlanFacts::value_type{"serial_taps", Counts{3, 3}});
  CHECK(op_named(smallest, "dw").estimate.temp_bytes * 3 <
        op_named(quickest, "dw").estimate.temp_bytes);
  CHECK(smallest.check_passed());
}

TEST_CASE("The tiles give a pool's gradient, whatever its shape", "[conv]") {
  FOR_SEEDS(dice, 60);
  const Shape image{dice.between(1, 3), dice.among<Count>({1, 6, 16}), dice.between(5, 11),
                    dice.between(5, 11)};
  const Counts kernel{dice.between(1, 3), dice.between(1, 3)};
  const bool takes_max = dice.one_in(2);
  const std::string keys = fmt::format(
      "kernel: {}, strides: [{}, {}], dilations: [{}, 1], pads: [{}, {}], ceil_mode: {}{}", kernel,
      dice.between(1, 4), dice.between(1, 3), dice.between(1, 2), dice.between(0, kernel[0] - 1),
      dice.between(0, kernel[1] - 1), dice.one_in(2),
      !takes_max && dice.one_in(2) ? ", count_include_pad: true" : "");
  const std::string operands =
      takes_max ? "inputs: [y, x]"
                : fmt::format("inputs: [y], image: [{}, {}]", image[2], image[3]);
  const std::string workload =
      fmt::format(R"(machine: {{tiles: {0}}}
tensors: {{x: {{shape: {1}, dtype: {2}}}}}
ops:
  - {{name: y, op: {3}, inputs: [x], {4}}}
  - {{name: dx, op: {3}_grad, {5}, {4}}})",
                  dice.among({1, 3, 40}), image, dice.among({"half", "float"}),
                  takes_max ? "max_pool" : "avg_pool", keys, operands);
  CAPTURE(workload);
  CHECK(checked_run(workload).check_passed());
}

TEST_CASE("A gradient that does not suit its forward op is refused", "[conv]") {
  const auto job_with = [](const std::string& keys) {
    return job_of(
        "tensors: {dy: {shape: [1, 6, 3, 3]}, w: {shape: [6, 2, 2, 2]}, v: {shape: [6]}}\n"
        "ops: [{name: dx, " +
        keys + "}]");
  };
  CHECK_THROWS_WITH(job_with("op: conv_grad_input, inputs: [dy, w]"), Contains("image: [28, 28]"));
  CHECK_THROWS_WITH(job_with("op: conv_grad_input, inputs: [dy, w], image: [5, 4]"),
                    Contains("[1, 6, 3, 3]") && Contains("[1, 6, 4, 3]"));
  CHECK_THROWS_WITH(job_with("op: conv_grad_input, inputs: [dy, v], image: [4, 4]"),
                    Contains("four axes"));
  CHECK_THROWS_WITH(job_with("op: conv_grad_weights, inputs: [dy, dy]"), Contains("kernel"));
  CHECK_THROWS_WITH(job_with("op: avg_pool_grad, inputs: [dy], kernel: 2, image: [4]"),
                    Contains("[rows, columns]"));
}

}  // namespace tilesim
