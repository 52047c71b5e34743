#include <fmt/format.h>

#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

/// Calls a block with x = 10 and the outputs y and aux, in both orders. z is the sum of `reads`.
Result call_with_map(const std::string& ops, int repeat, const std::string& reads = "c, c") {
  const Scratch scratch;
  const std::string outputs = GENERATE("{y: chip, aux: chip}", "{aux: chip, y: chip}");
  const std::string block =
      fmt::format("tensors: {{x: {{}}}}\nops: [{}]\noutputs: {}", ops, outputs);
  return checked_run(fmt::format(R"(
machine: {{tiles: 4}}
tensors: {{a: {{shape: [4, 4], data: 10}}}}
ops: [{{name: c, op: call, file: {}, repeat: {}, inputs: {{x: a}}}}, {{name: z, op: add, inputs: [{}]}}]
outputs: [z])",
                                 scratch.write("block.yaml", block), repeat, reads));
}

double z_of(const Result& result) {
  return result.outputs.at(0).values.get(0);
}

const std::string y_doubles_x = "{name: y, op: add, inputs: [x, x]}";
const std::string aux_squares_x = "{name: aux, op: mul, inputs: [x, x]}, ";

}  // namespace

TEST_CASE("A call stands for the output that can be carried", "[calls]") {
  const int repeat = GENERATE(1, 2);
  const Result result =
      call_with_map("{name: aux, op: reduce, inputs: [x], dims: [0]}, " + y_doubles_x, repeat);
  CHECK(z_of(result) == 40 * repeat);
  CHECK_THAT(result.notes.at(0), Contains("stands for its output 'y'"));
}

TEST_CASE("Of outputs with one shape, a call stands for the end of the graph", "[calls]") {
  CHECK(z_of(call_with_map(aux_squares_x + "{name: y, op: add, inputs: [aux, x]}", 1)) == 220);
}

TEST_CASE("An output that the caller reads by its own name is not the first", "[calls]") {
  CHECK(z_of(call_with_map(aux_squares_x + y_doubles_x, 1, "c, c.aux")) == 20 + 100);
}

TEST_CASE("Outputs with an equal claim to be first are refused", "[calls]") {
  const Scratch scratch;
  const std::string block =
      scratch.write("block.yaml", "tensors: {x: {shape: [4]}}\nops: [" + aux_squares_x +
                                      y_doubles_x + "]\noutputs: {y: chip, aux: chip}");
  CHECK_THROWS_WITH(job_of("ops: [{name: c, op: call, repeat: 2, file: " + block + "}]"),
                    Contains("could stand for 'aux' or 'y'") && Contains("outputs: [aux, y]"));
}

}  // namespace tilesim
