#include <fmt/core.h>

#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// Its operands and result take 384 KiB of each tile, which leaves too little for its quickest
/// plan.
const std::string large_product = R"(
machine: {tiles: 16, tile: {memory: 450 KiB}}
tensors:
  a: {shape: [1024, 1024], dtype: half}
  b: {shape: [1024, 1024], dtype: half}
  c: {shape: [64, 64], dtype: half}
ops:
  - {name: y, op: matmul, inputs: [a, b]}
  - {name: small, op: matmul, inputs: [c, c]}
)";

}  // namespace

TEST_CASE("Only the ops that overflow take smaller plans, and the report says so", "[compiler]") {
  const Job job = job_of(large_product);
  const Result result = run_job(job);
  CHECK(result.simulation->memory.fits);
  CHECK_THAT(result.notes.at(0), Contains("smaller and slower"));
  CHECK_THAT(result.ops[0].notes.at(0), Contains("smaller plan"));
  CHECK(result.ops[1].notes.empty());
  CHECK(plan_job(job).estimated_cycles() == result.estimated_cycles());
}

TEST_CASE("Less memory costs time, until nothing fits", "[compiler]") {
  const auto with_memory = [](const std::string& memory) {
    return *run_job(job_of(large_product, {"machine.tile.memory=" + memory})).simulation;
  };
  const Simulation tight = with_memory("450KiB");
  CHECK(tight.memory.fits);
  CHECK(tight.profile.cycles > with_memory("2MiB").profile.cycles);
  CHECK_FALSE(with_memory("380KiB").memory.fits);
}

TEST_CASE("More memory is never much slower, with casts too", "[compiler]") {
  const std::string type = GENERATE("half", "int8");
  std::optional<Cycles> best;
  for (Count kib = type == "half" ? 26 : 38; kib <= 60; ++kib) {
    CAPTURE(type, kib);
    const Simulation run = timed_run(fmt::format(R"(
machine: {{tiles: 16, tile: {{memory: {0} KiB}}}}
tensors: {{x: {{shape: [128, 256], dtype: {1}}}, w: {{shape: [256, 256], dtype: {1}, weight: true}}}}
ops: [{{name: y, op: matmul, inputs: [x, w]}}])",
                                                 kib, type));
    REQUIRE(run.memory.fits);
    CHECK(run.profile.cycles * 100 <= best.value_or(run.profile.cycles) * 104);
    best = std::min(best.value_or(run.profile.cycles), run.profile.cycles);
  }
}

TEST_CASE("Smaller plans compute the same values", "[compiler]") {
  const Result result =
      run_job(job_of(large_product, {"tensors.a.shape=[192, 192]", "tensors.b.shape=[192, 192]",
                                     "machine.tile.memory=32KiB", "ops.y.memory_proportion=1"}),
              {.check = true});
  REQUIRE(result.simulation->memory.unshrunk_need);
  CHECK(result.checks->size() == 2);
  CHECK(result.check_passed());
}

}  // namespace tilesim
