#include <fmt/format.h>

#include "models/compiler/ops/window_reference.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// Of a 3 x 3 image that holds 0 to 8.
Numbers slid(WindowFunction function, Slide slide, const Numbers& weights = {}) {
  const Array image = array_of({{1, 1, 3, 3}});
  const Array filter = array_of({{1, 1, slide.taps, slide.taps}}, weights);
  const conv::Layer layer{.function = function, .slides = {slide, slide}};
  return numbers_of(window_reference(layer, std::array{&image, &filter}).values);
}

}  // namespace

TEST_CASE("The reference slides a window as worked by hand", "[ops]") {
  using enum WindowFunction;
  const Slide padded{.input = 3, .output = 2, .taps = 2, .stride = 2, .pad_before = 1};
  CHECK(slid(Convolve, {3, 2, 2}, {1, 0, 0, 10}) == Numbers{40, 51, 73, 84});
  CHECK(slid(Convolve, {.input = 3, .output = 1, .taps = 2, .dilation = 2}, {1, 1, 1, 1}) ==
        Numbers{16});
  CHECK(slid(Max, padded) == Numbers{0, 2, 6, 8});
  CHECK(slid(Mean, padded) == Numbers{0, 1.5, 4.5, 6});
  CHECK(slid(MeanWithPads, padded) == Numbers{0, 0.75, 2.25, 6});
}

TEST_CASE("A convolution and a pool agree with the reference, whatever their shapes", "[ops]") {
  FOR_SEEDS(dice, 60);
  const Count groups = dice.among<Count>({1, 1, 2, 5});
  const Count inputs = dice.among<Count>({1, 1, 3, 17});
  const Count filters = groups * dice.among<Count>({1, 2, 9});
  const auto pair = [&](Count least, Count most) {
    return fmt::format("{}, {}", dice.between(least, most), dice.between(least, most));
  };
  const std::string workload = fmt::format(
      R"(machine: {{tiles: {}}}
tensors:
  x: {{shape: [{}, {}, {}], dtype: &type {}, mapping: {}}}
  w: {{shape: [{}, {}, {}], dtype: *type, weight: true}}
  b: {{shape: [{}], dtype: *type}}
ops:
  - {{name: h, op: conv, inputs: [x, w, b], groups: {}, strides: [{}], dilations: [{}], pads: [{}, {}], partials: {}}}
  - {{name: y, op: {}, inputs: [h], kernel: 2, strides: [{}], pads: 1, ceil_mode: true}})",
      dice.among({1, 3, 40}), dice.between(1, 2), groups * inputs, pair(5, 9),
      dice.among({"half", "float"}), dice.among({"auto", "linear"}), filters, inputs, pair(1, 3),
      filters, groups, pair(1, 3), pair(1, 2), pair(0, 4), pair(0, 2),
      dice.among({"half", "float"}), dice.among({"max_pool", "avg_pool"}), pair(1, 3));
  CAPTURE(workload);
  CHECK(checked_run(workload).check_passed());
}

TEST_CASE("A convolution holds its input about once, and not once for each tap", "[ops]") {
  const std::string workload = R"(machine: {tiles: 4}
tensors: {x: {shape: [1, 16, 64, 64], dtype: half}, w: {shape: [16, 16, 3, 3], dtype: half}}
ops: [{name: y, op: conv, inputs: [x, w], pads: 1, partials: half}])";
  const Count share = 16 * 64 * 64 * 2 / 4;
  // The input, the same with its halo, the result, and room for the weights and the code.
  CHECK(timed_run(workload).memory.fullest.total() < Bytes(4 * share));
}

TEST_CASE("Windows that do not suit their inputs are refused", "[ops]") {
  const auto job_with = [](const std::string& keys) {
    return job_of(
        "tensors: {x: {shape: [1, 4, 3, 3]}, w: {shape: [6, 2, 2, 2]}}\nops: [{name: y, " + keys +
        "}]");
  };
  CHECK_THROWS_WITH(job_with("op: conv, inputs: [x, w]"),
                    Contains("[6, 2, 2, 2]") && Contains("[1, 4, 3, 3]"));
  CHECK_THROWS_WITH(job_with("op: conv, inputs: [x, w], groups: 2, kernel: 3"),
                    Contains("leave the kernel out"));
  CHECK_THROWS_WITH(job_with("op: conv, inputs: [x, w], groups: 2, partials: soft"),
                    Contains("partials"));
  CHECK_THROWS_WITH(job_with("op: max_pool, inputs: [x], kernel: 4"), Contains("spans 4"));
  CHECK_THROWS_WITH(job_with("op: avg_pool, inputs: [x], kernel: 2, pads: [1, 1, 1]"),
                    Contains("top, left"));
}

TEST_CASE("A gather may repeat and reverse", "[ops]") {
  const std::string workload = R"(machine: {tiles: 5}
tensors: {x: {shape: [3, 40, 5], dtype: half}}
ops: [{name: y, op: gather, inputs: [x], axis: 1, indices: [-1, 3, 4, 5, 3, 0]}])";
  CHECK(checked_run(workload).check_passed());
}

}  // namespace tilesim
