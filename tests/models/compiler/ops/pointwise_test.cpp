#include <fmt/core.h>

#include "sim/input/formats/npy.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

/// Runs an op on x = [[-1, 0], [1, 4]] and the row r = [2, -4].
Numbers result_of(const std::string& keys, const std::string& type = "float") {
  const Scratch scratch;
  const std::string workload = fmt::format(
      "tensors: {{x: {{data: {0}, dtype: {2}}}, r: {{data: {1}, dtype: {2}}}}}\n"
      "ops: [{{name: y, {3}}}]",
      scratch.write("x.npy", to_npy(array_of({{2, 2}}, {-1, 0, 1, 4}))),
      scratch.write("r.npy", to_npy(array_of({{2}}, {2, -4}))), type, keys);
  return numbers_of(checked_run(workload, {"machine.tiles=2"}).outputs[0].values);
}

}  // namespace

TEST_CASE("Each op has the values of a table", "[ops]") {
  const auto [keys, wanted] = GENERATE(table<std::string, Numbers>({
      {"op: add, inputs: [x, r]", {1, -4, 3, 0}},
      {"op: sub, inputs: [r, x]", {3, -4, 1, -8}},
      {"op: mul, inputs: [x, x]", {1, 0, 1, 16}},
      {"op: div, inputs: [x, r]", {-0.5, 0, 0.5, -1}},
      {"op: relu, inputs: [x]", {0, 0, 1, 4}},
      {"op: gelu, inputs: [x]", {-0.158808, 0, 0.841192, 3.999930}},
      {"op: sigmoid, inputs: [x]", {0.268941, 0.5, 0.731059, 0.982014}},
      {"op: tanh, inputs: [x]", {-0.761594, 0, 0.761594, 0.999329}},
      {"op: exp, inputs: [x]", {0.367879, 1, 2.718282, 54.598150}},
      {"op: silu, inputs: [x]", {-0.268941, 0, 0.731059, 3.928055}},
      {"op: sin, inputs: [x]", {-0.841471, 0, 0.841471, -0.756802}},
      {"op: cos, inputs: [x]", {0.540302, 1, 0.540302, -0.653644}},
      {"op: abs, inputs: [x]", {1, 0, 1, 4}},
      {"op: fmod, inputs: [x, r]", {-1, 0, 1, 0}},
      {"op: rms_norm, inputs: [x, r], epsilon: 0.5", {-2, 0, 0.666667, -5.333333}},
      {"op: relu_grad, inputs: [x, r]", {0, 0, 2, -4}},
      {"op: gelu_grad, inputs: [x, r]", {-0.165928, -2, 2.165928, -4.001340}},
      {"op: cast, inputs: [x], dtype: bool", {1, 0, 1, 1}},
      {"op: softmax, inputs: [x]", {0.268941, 0.731059, 0.047426, 0.952574}},
      {"op: softmax, inputs: [x], axis: 0", {0.119203, 0.017986, 0.880797, 0.982014}},
      {"op: layer_norm, inputs: [x, r, r], epsilon: 0", {0, -8, 0, -8}},
      {"op: layer_norm, inputs: [x, r], axis: 0, epsilon: 3", {-1, -1.511858, -2, -3.023716}},
      {"op: batch_norm, inputs: [x, r, r], epsilon: 0", {0, 0, 4, -8}},
      {"op: batch_norm, inputs: [x], epsilon: 3, stable: false", {-0.5, -0.755929, 0.5, 0.755929}},
      {"op: reshape, inputs: [x], shape: [-1]", {-1, 0, 1, 4}},
      {"op: transpose, inputs: [x]", {-1, 1, 0, 4}},
      {"op: slice, inputs: [x], axis: 1, start: -1", {0, 4}},
      {"op: concat, inputs: [x, x], axis: 1", {-1, 0, -1, 0, 1, 4, 1, 4}},
  }));
  CAPTURE(keys);
  CHECK_THAT(result_of(keys), Catch::Matchers::Approx(wanted).margin(1e-5));
  CHECK_THAT(result_of(keys, "half"), Catch::Matchers::Approx(wanted).margin(2e-2));
}

TEST_CASE("Integers divide towards zero", "[ops]") {
  CHECK(result_of("op: div, inputs: [r, x]", "int") == Numbers{-2, 0, 2, -1});
  CHECK(result_of("op: sqrt, inputs: [x]").back() == 2);
}

TEST_CASE("Shapes and types that do not agree are refused", "[ops]") {
  const auto [keys, message] = GENERATE(table<std::string, std::string>({
      {"op: add, inputs: [x, r]", "shapes [4, 5] and [4] do not broadcast"},
      {"op: add, inputs: [x, i]", "float and fp8"},
      {"op: tanh, inputs: [i]", "does not take fp8"},
      {"op: layer_norm, inputs: [x, r]",
       "scale has shape [4], which does not fit the input's [4, 5]"},
      {"op: batch_norm, inputs: [r]", "give it the shape [batch, channels, ...]"},
      {"op: batch_norm, inputs: [x, r]", "give it the shape [5]"},
      {"op: reshape, inputs: [x], shape: [3, -1]", "[4, 5] cannot take the shape [3, -1]"},
      {"op: transpose, inputs: [x], perm: [1, 1]", "list each axis once"},
      {"op: slice, inputs: [x], start: 3, stop: 3", "there is nothing"},
      {"op: concat, inputs: [x, r]", "float [4, 5] and float [4] cannot be joined"},
  }));
  CHECK_THROWS_WITH(
      job_of("tensors: {x: {shape: [4, 5]}, r: {shape: [4]}, i: {shape: [5], dtype: fp8}}\n"
             "ops: [{name: y, " +
             keys + "}]"),
      Contains("job.yaml:2: ops.y") && Contains(message));
}

}  // namespace tilesim
