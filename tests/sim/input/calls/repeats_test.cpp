#include <fmt/format.h>

#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

/// Calls a block three times, with the keys given. The caller has a = 10 and b = 1.
Result three_repeats(const std::string& block, const std::string& keys,
                     const Strings& overrides = {}) {
  const Scratch scratch;
  return checked_run(fmt::format(R"(
machine: {{tiles: 8}}
tensors: {{a: {{shape: [4, 4], data: 10}}, b: {{shape: [4, 4], data: 1}}, row: {{shape: [4], data: 2}}}}
ops: [{{name: c, op: call, file: {}, repeat: 3, {}}}])",
                                 scratch.write("block.yaml", block), keys),
                     overrides);
}

double first_output(const Result& result) {
  return result.outputs.at(0).values.get(0);
}

const std::string x_minus_w = "\nops: [{name: y, op: sub, inputs: [x, w]}]";

}  // namespace

TEST_CASE("Every repeat runs, with inputs in any order or with none", "[calls]") {
  const std::string keys =
      GENERATE("", "inputs: {x: a, w: b}", "inputs: {w: b, x: a}", "inputs: {w: b}");
  const Result result = three_repeats(
      "tensors: {w: {shape: [4, 4], data: 1, weight: true}, x: {shape: [4, 4], data: 10}}" +
          x_minus_w,
      keys);
  CHECK(first_output(result) == 10 - 3);
  CHECK(result.notes.empty());
}

TEST_CASE("The default carry has the output's shape, and is mapped if it can be", "[calls]") {
  CHECK(first_output(three_repeats("tensors: {w: {}, x: {}}" + x_minus_w,
                                   "inputs: {w: row, x: a}")) == 10 - 3 * 2);
  CHECK(first_output(three_repeats("tensors: {w: {}, x: {shape: [4, 4], data: 20}}" + x_minus_w,
                                   "inputs: {w: row}")) == 20 - 3 * 2);
  CHECK(first_output(three_repeats("tensors: {w: {shape: [4, 4], data: 3}, x: {}}" + x_minus_w,
                                   "inputs: {x: a}")) == 10 - 3 * 3);
}

TEST_CASE("A mapped tensor of another shape is carried if none has the output's", "[calls]") {
  const Result result = three_repeats(
      "tensors: {x: {}}\nops: [{name: y, op: concat, inputs: [x, x]}]", "inputs: {x: row}");
  CHECK(result.outputs[0].values.type().shape == Shape{32});
}

TEST_CASE("Of several carries the first is taken and named, unless the call chooses", "[calls]") {
  const std::string block = "tensors: {w: {}, x: {}}" + x_minus_w;
  const Result first = three_repeats(block, "inputs: {x: a, w: b}");
  CHECK(first_output(first) == 10 - (10 - (10 - 1)));
  CHECK_THAT(first.notes.at(0), Contains("c: each repeat's output feeds 'w'"));

  const Result chosen = three_repeats(block, "inputs: {x: a, w: b}, carry: x");
  CHECK(first_output(chosen) == 10 - 3);
  CHECK(chosen.notes.empty());
  CHECK_THROWS_WITH(three_repeats(block, "carry: z"),
                    Contains("ops.c.carry") && Contains("no such"));
}

TEST_CASE("Repeats that can carry nothing all run", "[calls]") {
  const Result result = three_repeats(
      "tensors: {x: {shape: [2, 8]}, w: {shape: [8, 4], weight: true}}\n"
      "ops: [{name: y, op: matmul, inputs: [x, w]}]",
      "");
  CHECK(result.flops() == 3 * 2 * (2 * 8 * 4));
  CHECK_THAT(result.notes.at(0), Contains("run independently"));
}

TEST_CASE("Every repeat computes the outputs that are needed of the last", "[calls]") {
  const std::string block =
      "tensors: {x: {}}\n"
      "ops: [{name: y, op: transpose, inputs: [x]}, {name: z, op: matmul, inputs: [x, x]}]";
  CHECK(three_repeats(block, "inputs: {x: a}").flops() == 3 * 2 * (4 * 4 * 4));
  CHECK(three_repeats(block, "inputs: {x: a}", {"outputs=[c]"}).flops() == 0);
}

TEST_CASE("A call's settings that have no effect draw a note", "[calls]") {
  const std::string block = "tensors: {x: {}}\nops: [{name: y, op: relu, inputs: [x]}]\n";
  CHECK_THAT(three_repeats(block, "inputs: {x: a}, carry: x", {"ops.c.repeat=null"}).notes.at(0),
             Contains("carry feeds nothing"));
  CHECK(three_repeats(block, "inputs: {x: a}, carry: x", {"ops.c.repeat=1"}).notes.empty());
  CHECK_THAT(three_repeats(block + "run: {steps: 4}", "inputs: {x: a}").notes.at(0),
             Contains("run.steps does not apply"));
  CHECK_THAT(three_repeats(block + "outputs: {y: host}", "inputs: {x: a}").notes.at(0),
             Contains("stay on the chip"));
}

TEST_CASE("A weight is carried only if the call says so", "[calls]") {
  const std::string block =
      "tensors: {x: {shape: [4, 4], weight: true}}\nops: [{name: y, op: add, inputs: [x, x]}]";
  CHECK_THAT(three_repeats(block, "inputs: {x: a}").notes.at(0), Contains("run independently"));
  CHECK(first_output(three_repeats(block, "inputs: {x: a}, carry: x")) == 80);
}

TEST_CASE("Repeats chain through a file that has only updates, and never carry its state",
          "[calls]") {
  const std::string block = R"(
tensors: {sum: {shape: [4, 4], data: 1}, x: {shape: [4, 4], data: 10}}
ops: [{name: next, op: add, inputs: [sum, x]}]
updates: {sum: next})";
  const std::string keys = GENERATE("inputs: {x: a}", "params: {}");
  CHECK(first_output(three_repeats(block, keys)) == 10 + 3);
}

}  // namespace tilesim
