#include "sim/run/memory_bound.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// `count` numbers the steps from 1, and the last stage adds those numbers up.
constexpr const char* three_stage_sum = R"(
machine: {tiles: 4}
tensors:
  count: {shape: [1024], data: 0}
  one: {shape: [1024], data: 1}
  total: {shape: [1024], data: 100, per_request: true}
ops:
  - {name: number, op: add, inputs: [count, one]}
  - {name: same, op: relu, inputs: [number], stage: 1}
  - {name: both, op: add, inputs: [same, number], stage: 2}
  - {name: half, op: sub, inputs: [both, number]}
  - {name: next, op: add, inputs: [total, half]}
updates: {count: number, total: next})";

}  // namespace

TEST_CASE("Each request in a pipeline has its own state", "[run]") {
  const std::string location = GENERATE("chip", "remote");
  const auto [steps, sum] =
      GENERATE(table<Count, double>({{1, 1}, {2, 2}, {4, 1 + 4}, {8, 2 + 5 + 8}}));
  const Job job = job_of(three_stage_sum, {"run.steps=" + std::to_string(steps),
                                           "tensors.total.location=" + location});
  const Result result = run_job(job, {.values = true, .check = true});
  CAPTURE(location, steps);
  CHECK(result.check_passed());
  const auto total = std::ranges::find(result.outputs, "total", &NamedArray::name);
  REQUIRE(total != result.outputs.end());
  CHECK(total->values.get(1023) == 100 + sum);
}

TEST_CASE("The state of every request takes memory", "[run]") {
  const Strings shared{"tensors.total.per_request=false"};
  const Bytes two_copies_on_a_tile(2 * 1024);
  const Job own = job_of(three_stage_sum);
  const Job one = job_of(three_stage_sum, shared);
  CHECK(memory_bound(own.workload, own.machine).tile_bytes >=
        memory_bound(one.workload, one.machine).tile_bytes + two_copies_on_a_tile);
  CHECK(timed_run(three_stage_sum).memory.fullest.total() >=
        timed_run(three_stage_sum, shared).memory.fullest.total() + two_copies_on_a_tile);
}

TEST_CASE("A value is relayed from the latest stage that has it", "[run]") {
  // `number` crosses to stage 1, and on to stage 2 beside `same`.
  const Result result = plan_job(job_of(three_stage_sum));
  CHECK(std::ranges::count(result.schedule, TaskKind::ChipCopy, &ScheduledOp::kind) == 3);
}

TEST_CASE("One step passes through every stage, and the slowest sets the pace", "[run]") {
  const Profile once = timed_run(three_stage_sum).profile;
  CHECK(once.first_step_cycles == once.cycles);
  CHECK(once.step_cycles < once.cycles);
  CHECK(once.step_cycles * 3 >= once.cycles);
  const Profile full = timed_run(three_stage_sum, {"run.steps=9"}).profile;
  CHECK(full.step_cycles >= once.step_cycles);
  CHECK(full.first_step_cycles >= once.cycles);
  CHECK(full.first_step_cycles <= full.step_cycles * 3);
}

TEST_CASE("Stages that share a chip have a full pipeline's pace, even with one step", "[run]") {
  const auto step_with = [](const std::string& steps) {
    return timed_run(three_stage_sum, {"ops.same.chip=0", "run.steps=" + steps})
        .profile.step_cycles;
  };
  CHECK(step_with("1") == step_with("9"));
}

TEST_CASE("A pipeline takes as long when its stages are replayed as with values", "[run]") {
  const Strings steps{"run.steps=" + std::string(GENERATE("2", "9"))};
  CHECK(timed_run(three_stage_sum, steps).profile ==
        checked_run(three_stage_sum, steps).simulation->profile);
}

}  // namespace tilesim
