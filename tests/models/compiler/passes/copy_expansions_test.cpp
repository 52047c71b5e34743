#include <fmt/core.h>

#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// `part` has as many elements as `x`, but all of them are its first two.
const std::string repeated_row = R"(
machine: {tiles: 4}
tensors:
  a: {shape: [1, 2], data: 1}
  b: {shape: [1, 2], data: 5}
  state: {shape: [2, 2], data: 0}
ops:
  - {name: x, op: concat, axis: 1, inputs: [a, b]}
  - {name: wide, op: expand, inputs: [x], shape: [2, 4]}
  - {name: part, op: slice, axis: 1, start: 1, stop: 3, inputs: [wide]}
  - {name: y, op: add, inputs: [part, part]}
outputs: [y]
)";

}  // namespace

TEST_CASE("No op works in place on repeated elements", "[passes]") {
  const Strings placement = GENERATE(Strings{}, Strings{"ops.y.chip=1"});
  const Result result = checked_run(repeated_row, placement);
  CHECK(numbers_of(result.outputs.front().values) == Numbers{2, 10, 2, 10});
}

TEST_CASE("An output that repeats elements is written out", "[passes]") {
  const std::string location = GENERATE("chip", "host", "remote");
  const Result result = checked_run(repeated_row, {"outputs={part: " + location + "}"});
  CHECK(numbers_of(result.outputs.front().values) == Numbers{1, 5, 1, 5});
  const auto copy = std::ranges::find(result.transfers, "expansion", &PlannedOp::kind);
  REQUIRE(copy != result.transfers.end());
  CHECK(copy->bytes == Bytes(16));
}

TEST_CASE("The copy of an expansion is quick, and is in its reader's estimate", "[passes]") {
  const std::string source = GENERATE("[1, 197]", "[600, 1]", "[1]");
  const Result result = checked_run(fmt::format(R"(
tensors: {{x: {{shape: {}, dtype: half}}}}
ops:
  - {{name: wide, op: expand, inputs: [x], shape: [600, 197]}}
  - {{name: y, op: reduce, inputs: [wide], dims: [1]}})",
                                                source));
  CAPTURE(source);
  // An exchange and two small copies.
  const Cycles copy = result.simulation->ops.back().cycles.of("rearrange");
  CHECK(copy < Cycles(1500));
  CHECK(result.ops.back().estimate.cycles.of("rearrange") * 2 > copy);
}

TEST_CASE("A concat joins a copy of an expansion", "[passes]") {
  const Result result =
      checked_run(repeated_row, {"ops.y.op=concat", "ops.y.inputs=[part, state]"});
  CHECK(numbers_of(result.outputs.front().values) == Numbers{1, 5, 1, 5, 0, 0, 0, 0});
}

TEST_CASE("State may be updated with an expansion of itself", "[passes]") {
  checked_run(R"(
machine: {tiles: 4}
tensors: {state: {shape: [6, 40]}}
ops:
  - {name: row, op: slice, inputs: [state], start: 2, stop: 3}
  - {name: wide, op: expand, inputs: [row], shape: [6, 40]}
  - {name: y, op: softmax, inputs: [state]}
updates: {state: wide}
run: {steps: 3})");
}

TEST_CASE("Expansions pass into and out of shared code", "[passes]") {
  std::string tensors = "machine: {tiles: 40}\ntensors:\n  row: {shape: [1, 32]}\n";
  std::string ops = "ops:\n  - {name: y0, op: expand, inputs: [row], shape: [12, 32]}\n";
  for (Count i = 0; i < 8; ++i) {
    tensors += fmt::format("  w{}: {{shape: [32, 32], weight: true}}\n", i);
    ops += fmt::format(
        "  - {{name: h{0}, op: matmul, inputs: [y{0}, w{0}]}}\n"
        "  - {{name: n{0}, op: layer_norm, inputs: [h{0}]}}\n"
        "  - {{name: r{0}, op: slice, inputs: [n{0}], stop: 1}}\n"
        "  - {{name: y{1}, op: expand, inputs: [r{0}], shape: [12, 32]}}\n",
        i, i + 1);
  }
  checked_run(tensors + ops);
}

}  // namespace tilesim
