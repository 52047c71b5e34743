#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/input/formats/npy.hpp"
#include "sim/report/report.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

std::string matmul_of(const Shape& a, const Shape& b, const std::string& tensor_keys = "") {
  return fmt::format(
      "tensors: {{a: {{shape: {0}, {2}}}, b: {{shape: {1}, {2}}}}}\n"
      "ops: [{{name: y, op: matmul, inputs: [a, b]}}]",
      a, b, tensor_keys);
}

std::string fact_of(const Result& result, const std::string& name) {
  return std::get<std::string>(
      std::ranges::find(result.ops[0].facts, name, &PlanFacts::value_type::first)->second);
}

}  // namespace

TEST_CASE("A product has the values worked by hand", "[ops]") {
  const Scratch scratch;
  const Strings data{"tensors.a.data=" + scratch.write("a.npy", to_npy(array_of({{2, 1, 2}}))),
                     "tensors.b.data=" + scratch.write("b.npy", to_npy(array_of({{3, 2}}))),
                     "ops.y.transpose_b=true"};
  const Result result = checked_run(matmul_of({2, 1, 2}, {3, 2}), data);
  CHECK(result.outputs[0].values.type().shape == Shape{2, 1, 3});
  CHECK(numbers_of(result.outputs[0].values) == Numbers{1, 3, 5, 3, 13, 23});
}

TEST_CASE("Padding is no flop, and spare tiles idle", "[ops]") {
  const Strings tiles{fmt::format("machine.tiles={}", GENERATE(1, 3, 4, 1472))};
  CHECK(checked_run(matmul_of({7, 13}, {13, 5}), tiles).flops() == 910);
  CHECK(checked_run(matmul_of({2, 2}, {2, 2}), tiles).flops() == 16);
}

TEST_CASE("Batches, vectors, transposes, types and mappings pass their check", "[ops]") {
  FOR_SEEDS(dice, 250);
  const Count k = dice.between(1, 70);
  Strings overrides{fmt::format("machine.tiles={}", dice.among({1, 5, 24})),
                    fmt::format("machine.tile.amp_macs.fp8_half={}", dice.among({0, 8})),
                    fmt::format("ops.y.partials={}", dice.among({"null", "half", "float"})),
                    fmt::format("ops.y.memory_proportion={}", dice.among({0.6, 0.6, 0.004}))};
  const auto operand = [&](Shape shape, const char* name) {
    if (dice.one_in(8)) {
      return Shape{k};
    }
    if (dice.one_in(2)) {
      std::swap(shape[0], shape[1]);
      overrides.push_back(fmt::format("ops.y.transpose_{}=true", name));
    }
    for (Count axis = 0, axes = dice.between(0, 2); axis < axes; ++axis) {
      shape.insert(shape.begin(), dice.one_in(3) ? 1 : axis + 2);
    }
    return shape;
  };
  const Shape a = operand({dice.between(1, 40), k}, "a");
  const Shape b = operand({k, dice.between(1, 40)}, "b");
  const std::string keys =
      fmt::format("dtype: {}, mapping: {}", dice.among({"float", "half", "fp8"}),
                  dice.among({"auto", "linear", "{tile: 0}"}));
  const Result result = checked_run(matmul_of(a, b, keys), overrides);
  CHECK_FALSE(result.checks->front().proves_little());
  CHECK(timed_run(matmul_of(a, b, keys), overrides).profile == result.simulation->profile);
}

TEST_CASE("fp8 uses the matrix unit where it can, and else is widened", "[ops]") {
  const std::string workload = matmul_of({64, 64}, {64, 64}, "dtype: fp8");
  CHECK(fact_of(checked_run(workload, {"machine=c600"}), "input") == "fp8");
  CHECK(fact_of(checked_run(workload, {"machine=c600", "ops.y.partials=float"}), "input") ==
        "half");
  CHECK(fact_of(checked_run(workload), "input") == "half");
}

TEST_CASE("fp8 weights need less memory than half ones", "[ops]") {
  const Count rows = GENERATE(1, 16, 256);
  const auto fullest_tile = [&](const std::string& type) {
    const std::string workload = fmt::format(R"(machine: {{tiles: 16}}
tensors: {{x: {{shape: [{}, 512], dtype: half}}, w: {{shape: [512, 768], dtype: {}, weight: true}}}}
ops: [{{name: y, op: matmul, inputs: [x, w]}}])",
                                             rows, type);
    return checked_run(workload).simulation->memory.fullest.total();
  };
  CAPTURE(rows);
  CHECK(fullest_tile("fp8") < fullest_tile("half"));
}

TEST_CASE("A rank past the last plan is refused", "[ops]") {
  const Job job = job_of(matmul_of({2, 4}, {4, 2}, "dtype: half"), {"ops.y.plan_rank=99"});
  CHECK_THROWS_WITH(plan_job(job), Contains("has only"));
}

TEST_CASE("Only an operand that lies otherwise is rearranged", "[ops]") {
  const auto rearranging = [](const char* mapping) {
    const Result result = checked_run(matmul_of({64, 96}, {96, 80}, mapping), {"machine.tiles=16"});
    return std::pair(result.simulation->ops[0].cycles.of("rearrange") > Cycles(0),
                     result.ops[0].estimate.cycles.of("rearrange") > Cycles(0));
  };
  CHECK(rearranging("mapping: auto") == std::pair(false, false));
  CHECK(rearranging("mapping: linear") == std::pair(true, true));
}

TEST_CASE("A product's mistakes give both shapes", "[ops]") {
  CHECK_THROWS_WITH(job_of(matmul_of({4, 5}, {6, 7})),
                    Contains("job.yaml:2: ops.y: [4, 5] cannot be multiplied by [6, 7]"));
  CHECK_THROWS_WITH(job_of(matmul_of({2, 4, 5}, {3, 5, 7})), Contains("do not broadcast"));
  CHECK_THROWS_WITH(job_of(matmul_of({1 << 24, 1 << 24}, {1 << 24, 1 << 24})), Contains("64 bits"));
}

}  // namespace tilesim
