#include <cmath>

#include <fmt/core.h>

#include "sim/input/formats/npy.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

/// A workload of the tensors a and b, and of one op named y.
std::string typed_workload(const std::string& a, const std::string& b, const std::string& op) {
  return fmt::format(
      "machine: {{tiles: 8}}\ntensors: {{a: {{{}}}, b: {{{}}}}}\nops: [{{name: y, op: {}}}]\n", a,
      b, op);
}

std::string filled_as(const std::string& type, const std::string& value,
                      const std::string& shape = "[3]") {
  return fmt::format("shape: {}, dtype: {}, data: {}", shape, type, value);
}

/// The result's type and first value, as in "int8 -56".
std::string typed_result(const std::string& a, const std::string& b, const std::string& op) {
  const Array values = checked_run(typed_workload(a, b, op)).outputs.front().values;
  return fmt::format("{} {}", name_of(values.type().element), values.get(0));
}

}  // namespace

TEST_CASE("Results round and wrap as their types do", "[ops]") {
  const auto of = [](const char* op, const char* type, const char* a, const char* b) {
    return typed_result(filled_as(type, a), filled_as(type, b),
                        fmt::format("{}, inputs: [a, b]", op));
  };
  CHECK(of("add", "uint8", "200", "200") == "uint8 144");
  CHECK(of("mul", "INT8", "16", "9") == "int8 -112");
  CHECK(of("div", "int8", "-128", "-1") == "int8 -128");
  CHECK(of("add", "bf16", "256", "1") == "bfloat16 256");
  CHECK(of("mul", "bfloat16", "1e5", "2") == "bfloat16 199680");
  CHECK(of("mul", "int64", "3000000019", "3") == "int64 9000000057");
  CHECK(of("pow", "int", "3", "21") == "int 1870418611");
  CHECK(of("pow", "int", "2", "-1") == "int 0");
  CHECK(of("less", "uint8", "100", "200") == "bool 1");
  CHECK(of("matmul", "int8", "10", "10") == "int8 44");
  CHECK(of("matmul", "bfloat16", "1024", "1024") == "bfloat16 3145728");
}

TEST_CASE("Mixed inputs are widened", "[ops]") {
  const auto of = [](const char* op, const char* a, const char* b) {
    return typed_result(filled_as(a, "100"), filled_as(b, "2"),
                        fmt::format("{}, inputs: [a, b]", op));
  };
  CHECK(of("matmul", "half", "float") == "float 600");
  CHECK(of("matmul", "int8", "half") == "half 600");
  CHECK(of("matmul", "half", "bfloat16") == "float 600");
  CHECK(of("matmul", "int8", "int") == "int 600");
  CHECK(of("mul", "int8", "uint8") == "int16 200");
  CHECK(of("add", "int64", "half") == "float 102");
  CHECK(of("concat", "half", "float") == "float 100");
  CHECK(typed_result(filled_as("half", "3", "[1, 2, 4, 4]"),
                     filled_as("float", "2", "[5, 2, 3, 3]"),
                     "conv, inputs: [a, b]") == "float 108");
}

TEST_CASE("A sum wraps in its result's type", "[ops]") {
  const std::string bytes = filled_as("uint8", "200", "[300]");
  CHECK(typed_result(bytes, bytes, "reduce, inputs: [a], dims: [0]") == "uint8 96");
  CHECK(typed_result(bytes, bytes, "reduce, inputs: [a], dims: [0], dtype: int") == "int 60000");
  CHECK(typed_result(filled_as("int64", "4294967297", "[300]"), bytes,
                     "reduce, inputs: [a], dims: [0]") == "int64 1288490189100");
}

TEST_CASE("Every op takes every type, through streams, replicas and slices", "[ops]") {
  const std::string type = GENERATE("bfloat16", "int8", "uint8", "int16", "int64");
  const std::string op =
      GENERATE("matmul, inputs: [v, b], transpose_b: true", "conv, inputs: [v, b], pads: 1",
               "max_pool, inputs: [v], kernel: 2", "avg_pool, inputs: [v], kernel: 2",
               "reduce, inputs: [v], dims: [0, 2]", "reduce, inputs: [v], dims: [3], fn: max",
               "reduce, inputs: [v], dims: [1], fn: square_add", "add, inputs: [v, v]",
               "tanh, inputs: [v]", "softmax, inputs: [v]", "layer_norm, inputs: [v]",
               "all_reduce, inputs: [v]", "all_gather, inputs: [v]", "reduce_scatter, inputs: [v]",
               "transpose, inputs: [v]", "gather, inputs: [v], axis: 3, indices: [4, 0, 4]");
  const std::string workload = fmt::format(R"(machine: {{tiles: 8}}
tensors:
  a: {{shape: [4, 3, 9, 7], dtype: {0}, location: host}}
  b: {{shape: [4, 3, 2, 5], dtype: {0}, location: remote, weight: true}}
ops:
  - {{name: v, op: slice, inputs: [a], axis: 3, start: 1, stop: 6}}
  - {{name: y, op: {1}}}
outputs: {{y: host}}
run: {{steps: 2, replicas: 2}})",
                                           type, op);
  CHECK_FALSE(checked_run(workload).checks->front().proves_little());
  checked_run(workload, {"run.batch_serialization.factor=2"});
}

TEST_CASE("Casts take cycles, and the op's note names them", "[ops]") {
  const auto run_in = [](const char* type) {
    const std::string matrix = filled_as(type, "1", "[64, 64]");
    return checked_run(typed_workload(matrix, matrix, "matmul, inputs: [a, b]"));
  };
  const Result cast = run_in("bfloat16");
  CHECK(
      cast.ops.front().notes ==
      Strings{
          "it runs as float: bfloat16 input is cast to float, and the result is cast to bfloat16"});
  for (const char* phase : {"cast_inputs", "cast_result"}) {
    CHECK(cast.simulation->ops.front().cycles.of(phase) > Cycles(0));
    CHECK(cast.ops.front().estimate.cycles.of(phase) > Cycles(0));
  }
  const Result plain = run_in("float");
  CHECK(plain.ops.front().notes.empty());
  CHECK(cast.simulation->profile.cycles > plain.simulation->profile.cycles);
}

TEST_CASE("Integers that would not be exact are refused, unless only time is asked for", "[ops]") {
  const auto [type, value, op] = GENERATE(table<std::string, std::string, std::string>(
      {{"int64", "3000000019", "mul"}, {"int", "4097", "matmul"}}));
  const std::string workload =
      typed_workload(filled_as(type, value), filled_as(type, value), op + ", inputs: [a, b]");
  CHECK_THROWS_WITH(run_job(job_of(workload), {.values = true}),
                    Contains("ops.y") && Contains("exact"));
  CHECK(timed_run(workload).profile.cycles > Cycles(0));
  CHECK_THROWS_WITH(job_of(workload, {"tensors.a.dtype=int64", "tensors.a.data=9007199254740993"}),
                    Contains("exactly"));
}

TEST_CASE("A tensor without a dtype takes its file's, and float workloads still run", "[ops]") {
  using enum ElementType;
  const Scratch scratch;
  const auto file_of = [&](ElementType type, double value) {
    return "data: " + scratch.write("a.npy", to_npy(Array::filled({{3}, type}, value)));
  };
  const std::string floats = "shape: [3], data: 0.5";
  CHECK(typed_result(file_of(Int, 16777217), floats, "relu, inputs: [a]") == "int 16777217");
  CHECK(typed_result(file_of(Half, 2), floats, "relu, inputs: [a]") == "half 2");
  const ElementType type = GENERATE(Half, Int, Uint8, Int16, Int64, Bool);
  CHECK(typed_result(file_of(type, 1), floats, "matmul, inputs: [a, b]") == "float 1.5");
  CHECK(typed_result(file_of(type, 1), floats, "mul, inputs: [a, b]") == "float 0.5");
  CHECK(typed_result(file_of(type, 1), floats, "reduce, inputs: [a], dims: [0], dtype: float") ==
        "float 3");
}

TEST_CASE("The extremes of infinite halves are infinite", "[ops]") {
  const std::string low = filled_as("half", "-.inf", "[1, 2, 16, 16]");
  const std::string high = filled_as("half", ".inf", "[1, 2, 16, 16]");
  CHECK(typed_result(low, high, "reduce, inputs: [a], dims: [2, 3], fn: max") == "half -inf");
  CHECK(typed_result(low, high, "reduce, inputs: [b], dims: [1, 2], fn: min") == "half inf");
  CHECK(typed_result(low, high, "max_pool, inputs: [a], kernel: 3, pads: 1") == "half -inf");
}

TEST_CASE("An output that is all NaN does not pass the check", "[ops]") {
  const std::string negative = filled_as("float", "-1");
  const Result result =
      run_job(job_of(typed_workload(negative, negative, "sqrt, inputs: [a]")), {.check = true});
  CHECK_FALSE(result.check_passed());
  CHECK(result.checks->front().is_all_nan);
}

TEST_CASE("All the passes of a sparse layer take the wider of x's and dy's types", "[ops]") {
  const auto [x, dy] = GENERATE(std::pair("half", "float"), std::pair("float", "half"));
  const auto outputs_with = [](const char* x_type, const char* dy_type) {
    return checked_run(
               typed_workload(filled_as(x_type, "3", "[2, 8]"), filled_as(dy_type, "5", "[2, 8]"),
                              "sparse_fc, inputs: [a, b], weights: {shape: [8, 8], density: 0.5}, "
                              "passes: [forward, grad_input, grad_weights]"))
        .outputs;
  };
  const std::vector<NamedArray> mixed = outputs_with(x, dy);
  const std::vector<NamedArray> floats = outputs_with("float", "float");
  REQUIRE(mixed.size() == 3);
  for (std::size_t i = 0; i < mixed.size(); ++i) {
    CHECK(numbers_of(mixed[i].values) == numbers_of(floats[i].values));
  }
}

TEST_CASE("A floating sum widens the integer tensor that it updates", "[ops]") {
  const std::string keys = GENERATE("", ", dtype: float");
  CHECK(typed_result(filled_as("float", "1.5", "[3, 3]"), filled_as("int64", "2"),
                     "reduce, inputs: [a, b], dims: [0]" + keys) == "float 6.5");
}

TEST_CASE("A product of bytes multiplies halves, and its sums stay exact", "[ops]") {
  // 255 x 255 x 201 is 13,070,025, which is far past the largest half, and is 201 modulo 256.
  const std::string a = filled_as("uint8", "255", "[16, 201]");
  const std::string b = filled_as("uint8", "255", "[201, 16]");
  CHECK(typed_result(a, b, "matmul, inputs: [a, b]") == "uint8 201");
  CHECK(typed_result(a, b, "matmul, inputs: [a, b], partials: half, partition: [1, 4, 2]") ==
        "uint8 201");
  CHECK(typed_result(a, b, "matmul, inputs: [a, b], dtype: float") == "float 13070025");

  const auto cycles_as = [](const std::string& type) {
    const std::string square = filled_as(type, "1", "[1024, 1024]");
    return timed_run(typed_workload(square, square, "matmul, inputs: [a, b]"), {"machine.tiles=64"})
        .profile.cycles;
  };
  CHECK(cycles_as("int8") * 4 < cycles_as("float") * 3);
}

TEST_CASE("A product gives floats if its dtype says so", "[ops]") {
  const std::string operand = filled_as(GENERATE("half", "bfloat16", "float"), "300");
  CHECK(typed_result(operand, operand, "matmul, inputs: [a, b], dtype: float") == "float 270000");
  CHECK_THROWS_WITH(typed_result(operand, operand, "matmul, inputs: [a, b], dtype: int"),
                    Contains("only be widened to float"));
}

TEST_CASE("A type's name may be in any case", "[ops]") {
  const auto [written, name] = GENERATE(table<std::string, std::string>(
      {{"FP16", "half"}, {"Float32", "float"}, {"BF16", "bfloat16"}, {"UInt8", "uint8"}}));
  const std::string tensor = filled_as(written, "3");
  CHECK(typed_result(tensor, tensor, "add, inputs: [a, b]") == name + " 6");
}

}  // namespace tilesim
