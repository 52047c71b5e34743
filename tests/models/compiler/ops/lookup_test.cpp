#include <fmt/format.h>

#include "models/core/wording.hpp"
#include "models/kernels/indexed.hpp"
#include "sim/input/formats/npy.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

constexpr const char* embedding = R"(
machine: {tiles: 16}
tensors: {table: {shape: [50, 6], weight: true}, ids: {shape: [4], dtype: int}}
ops: [{name: y, op: gather, inputs: [table, ids]}])";

std::string file_of(const Scratch& scratch, const std::string& name, const TensorType& type,
                    const Numbers& values = {}) {
  return fmt::format("tensors.{}={{data: {}}}", name,
                     scratch.write(name + ".npy", to_npy(array_of(type, values))));
}

Shape random_shape(Dice& dice, Count least_rank) {
  Shape shape(dice.between(least_rank, 3));
  std::ranges::generate(shape, [&] { return dice.among({1, 2, 3, 8, 13, 40}); });
  return shape;
}

}  // namespace

TEST_CASE("The indexed loops take PopLibs's cycles", "[kernels]") {
  using enum IndexedLoop::Move;
  CHECK(6 * IndexedLoop::of(Slice, ElementType::Half, 16, 16).cycles(100, 5) == 5790);
  CHECK(6 * IndexedLoop::of(Add, ElementType::Half, 16, 16).cycles(100, 5) == 4092);
  CHECK(IndexedLoop::of(Add, ElementType::Float, 16, 16).cycles(100, 5) == 38 + 5 * 56 + 5 * 95);
}

TEST_CASE("A gather picks the rows that its indices name", "[ops]") {
  const Scratch scratch;
  const Result result =
      checked_run(embedding, {file_of(scratch, "table", {{5, 2}}),
                              file_of(scratch, "ids", {{3}, ElementType::Int}, {3, -1, 3})});
  CHECK(numbers_of(result.outputs.front().values) == Numbers{6, 7, 8, 9, 6, 7});
}

TEST_CASE("A scatter sets its rows in order, or adds them", "[ops]") {
  const auto [function, expected] =
      GENERATE(table<std::string, Numbers>({{"set", {0, 30, 20}}, {"add", {0, 41, 22}}}));
  const Scratch scratch;
  const Result result =
      checked_run(embedding, {file_of(scratch, "table", {{3}}),
                              file_of(scratch, "ids", {{3}, ElementType::Int}, {1, -1, 1}),
                              file_of(scratch, "rows", {{3}}, {10, 20, 30}), "ops.y.op=scatter",
                              "ops.y.inputs=[table, ids, rows]", "ops.y.fn=" + function});
  CHECK(numbers_of(result.outputs.front().values) == expected);
}

TEST_CASE("Of equal values, top_k takes the earlier", "[ops]") {
  const Scratch scratch;
  const Result result =
      checked_run("ops: [{name: y, op: top_k, inputs: [x], k: 3}]\noutputs: [y, y.indices]",
                  {file_of(scratch, "x", {{5}}, {1, 7, 3, 7, -2})});
  CHECK(numbers_of(result.outputs.front().values) == Numbers{7, 7, 3});
  CHECK(numbers_of(result.outputs.back().values) == Numbers{1, 3, 2});
}

TEST_CASE("Indexed ops are right for any shape, axis, type and tiles", "[ops]") {
  FOR_SEEDS(dice, 150);
  const Shape shape = random_shape(dice, 1);
  const Count axis = dice.between(0, std::ssize(shape) - 1);
  Shape rows = shape;
  rows[axis] = dice.among({1, 5, 70});
  const std::string type = dice.among({"float", "half", "int", "int8", "int64"});
  checked_run(fmt::format(R"(
machine: {{tiles: {0}, tile: {{memory: {1} MiB}}}}
tensors:
  table: {{shape: {2}, dtype: {3}, mapping: {4}}}
  ids: {{shape: {5}, dtype: {6}}}
  places: {{shape: [{7}], dtype: int}}
  rows: {{shape: {8}, dtype: {3}}}
ops:
  - {{name: changed, op: scatter, inputs: [table, places, rows], axis: {9}, fn: {10}}}
  - {{name: picked, op: gather, inputs: [{11}, ids], axis: {9}}}
  - {{name: best, op: top_k, inputs: [rows], axis: {9}, k: {12}}}
outputs: [changed, picked, best, best.indices])",
                          dice.among({1, 3, 16, 64}), 64, bracketed(shape), type,
                          dice.among({"auto", "linear"}),
                          bracketed(dice.among({Shape{}, Shape{1}, Shape{3, 2}, Shape{90}})),
                          dice.among({"int", "int64", "uint8"}), rows[axis], bracketed(rows), axis,
                          dice.among({"set", "add"}), dice.among({"table", "changed"}),
                          dice.between(1, std::min<Count>(rows[axis], 4))));
}

TEST_CASE("A table that is split by rows gives the right slices", "[ops]") {
  const Result result =
      checked_run(embedding, {"tensors.table.shape=[20000, 6]", "tensors.ids.shape=[3, 37]"});
  CHECK(std::get<Count>(result.ops.front().facts.front().second) > 1);
}

TEST_CASE("An index out of range is an error that names the op", "[ops]") {
  const Scratch scratch;
  const Job job = job_of(embedding, {file_of(scratch, "ids", {{2}, ElementType::Int}, {3, 50})});
  CHECK_THROWS_WITH(run_job(job, {.values = true}),
                    Contains("ops.y") && Contains("index 1 is 50") && Contains("-50 to 49"));
}

TEST_CASE("A file's indices steer the work, which is otherwise spread evenly", "[ops]") {
  const Scratch scratch;
  const auto slicing = [&](const std::string& ids) {
    return timed_run(embedding, {"tensors.table.shape=[20000, 8]", ids})
        .ops.front()
        .cycles.of("slice")
        .count();
  };
  Numbers spread;
  for (Count i = 0; i < 600; ++i) {
    spread.push_back(static_cast<double>(i * 7919 % 20000));
  }
  const Count unknown = slicing("tensors.ids.shape=[600]");
  CHECK(slicing(file_of(scratch, "ids", {{600}, ElementType::Int}, spread)) ==
        Approx(unknown).epsilon(0.1));
  CHECK(slicing(file_of(scratch, "ids", {{600}, ElementType::Int}, Numbers(600, 0))) >
        unknown * 3 / 2);
}

TEST_CASE("A cache is filled in place, as its reader wants it to lie", "[ops]") {
  const Result result = checked_run(R"(
machine: {tiles: 32}
tensors:
  cache: {shape: [4, 64, 32], dtype: half, data: 0}
  at: {shape: [1], dtype: int, data: 0}
  one: {shape: [1], dtype: int, data: 1}
  row: {shape: [4, 1, 32], dtype: half, location: host}
ops:
  - {name: filled, op: scatter, inputs: [cache, at, row], axis: 1}
  - {name: y, op: matmul, inputs: [row, filled], transpose_b: true}
  - {name: later, op: add, inputs: [at, one]}
updates: {cache: filled, at: later}
run: {steps: 3})");
  CHECK(result.simulation->ops.front().cycles.of("rearrange") == Cycles(0));
  for (std::size_t i = 0; i < result.transfers.size(); ++i) {
    CHECK((result.transfers[i].kind != "update" ||
           result.simulation->transfers[i].cycles.total() == Cycles(0)));
  }
}

}  // namespace tilesim
