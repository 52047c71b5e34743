#include <map>
#include <set>

#include "tests/models/compiler/passes/training/networks.hpp"

namespace tilesim {
namespace {

Schedule four_stages(const std::string& pipeline, Count accumulation,
                     const std::string& recompute = "none") {
  return job_of(staged_network(4), {"train.pipeline=" + pipeline, "train.recompute=" + recompute,
                                    fmt::format("train.accumulation={}", accumulation)})
      .workload.schedule;
}

/// By chip: the slots of its stashes.
Counts slots_of(const Schedule& schedule) {
  Counts slots(schedule.chips);
  for (const Value& value : schedule.graph.values) {
    slots[value.place.chip] = std::max(slots[value.place.chip], value.slots);
  }
  return slots;
}

/// The length of a step, if a stage takes 100 cycles to go forward or to recompute, and 200 to go
/// back. Copies and the update are free, and each turn waits for its slowest chip.
Count cycles_by_stage_times(const Schedule& schedule) {
  const std::map<OpRole, Count> times{{OpRole::Forward, 100},
                                      {OpRole::Recomputation, 100},
                                      {OpRole::Backward, 200},
                                      {OpRole::Update, 0}};
  Count total = 0;
  for (Count turn = 0; turn < schedule.timetable.turns(); ++turn) {
    std::set<std::pair<Count, OpRole>> working;
    for (const Op& op : schedule.graph.ops) {
      if (kind_of(schedule.graph, op) == TaskKind::Compute &&
          schedule.timetable.turns_of(op.lag).contains(turn)) {
        working.emplace(op.context.chip, op.context.role);
      }
    }
    Counts by_chip(schedule.chips);
    for (const auto& [chip, role] : working) {
      by_chip[chip] += times.at(role);
    }
    total += std::ranges::max(by_chip);
  }
  return total;
}

}  // namespace

TEST_CASE("Each pipeline schedule has its turns and slots", "[training]") {
  const auto [pipeline, turns, slots] = GENERATE(table<std::string, Count, Counts>({
      {"fused", 22, {7, 5, 3, 0}},
      {"grouped", 23, {6, 4, 2, 0}},
      {"interleaved", 38, {3, 2, 1, 0}},
      {"sequential", 128, {0, 0, 0, 0}},
  }));
  CAPTURE(pipeline);
  const Schedule schedule = four_stages(pipeline, 16);
  CHECK(schedule.timetable.turns() == turns + 1);  // The update has a turn of its own.
  CHECK(slots_of(schedule) == slots);
}

TEST_CASE("A step takes what its stages' times add up to", "[training]") {
  CHECK(cycles_by_stage_times(four_stages("fused", 16)) == 5700);
  CHECK(cycles_by_stage_times(four_stages("fused", 16, "stages")) == 7600);
  CHECK(cycles_by_stage_times(four_stages("interleaved", 16)) == 7200);
  CHECK(cycles_by_stage_times(four_stages("sequential", 16)) == Count{16} * 4 * 300);
}

TEST_CASE("A pipeline trains with too few micro-batches to fill it", "[training]") {
  const std::string accumulation = fmt::format("train.accumulation={}", GENERATE(1, 6));
  const Result piped = checked_run(staged_network(4), {accumulation, "run.steps=2"});
  const Result plain = checked_run(
      staged_network(4),
      {accumulation, "run.steps=2", "ops.h1.stage=0", "ops.h2.stage=0", "ops.h3.stage=0"});
  CHECK_THAT(output_named(piped, "a0"), Catch::Approx(output_named(plain, "a0")).margin(1e-6));
}

TEST_CASE("A full pipeline takes the same time for each further micro-batch", "[training]") {
  const std::string pipeline = fmt::format("train.pipeline={}", GENERATE("fused", "interleaved"));
  const auto cycles_with = [&](Count accumulation) {
    const std::string setting = fmt::format("train.accumulation={}", accumulation);
    return timed_run(staged_network(4), {pipeline, setting}).profile.cycles;
  };
  const Cycles each = cycles_with(17) - cycles_with(16);
  CHECK(cycles_with(100'016) == cycles_with(16) + each * 100'000);
}

}  // namespace tilesim
