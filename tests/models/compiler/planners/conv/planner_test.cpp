#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "models/compiler/planners/tile_prices.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

std::string convolution_of(Count tiles, const Shape& image, const Shape& weights,
                           const std::string& keys, const std::string& type = "half") {
  return fmt::format(R"(machine: {{tiles: {}}}
tensors:
  x: {{shape: {}, dtype: &type {}}}
  w: {{shape: {}, dtype: *type, weight: true}}
ops: [{{name: y, op: conv, inputs: [x, w], {}}}])",
                     tiles, image, type, weights, keys);
}

PlanFacts::value_type form_is(const std::string& name) {
  return {"form", name};
}

/// The settings, and one more that picks the best plan with all these facts.
Strings rank_with(const std::string& workload, const PlanFacts& wanted, Strings settings = {}) {
  settings.emplace_back();
  for (Count rank = 0;; ++rank) {
    settings.back() = fmt::format("ops.y.plan_rank={}", rank);
    const PlanFacts facts = plan_job(job_of(workload, settings)).ops[0].facts;
    if (std::ranges::all_of(wanted,
                            [&](const auto& fact) { return std::ranges::count(facts, fact); })) {
      return settings;
    }
  }
}

/// Checks a phase's estimate and its simulation against one figure.
void check_phase(const std::string& workload, const Strings& settings, const std::string& phase,
                 Cycles wanted) {
  CHECK(plan_job(job_of(workload, settings)).ops[0].estimate.cycles.of(phase) == wanted);
  CHECK(timed_run(workload, settings).ops[0].cycles.of(phase) == wanted);
}

}  // namespace

TEST_CASE("A brick of 6 x 28 under a 3 x 3 window takes PopLibs's 9,773 cycles", "[conv]") {
  const std::string workload = convolution_of(1, {1, 16, 8, 30}, {16, 16, 3, 3}, "partials: half");
  check_phase(workload, rank_with(workload, {form_is("windowed"), {"grains", Counts{1, 16, 16}}}),
              "multiply", Cycles(9773));
}

TEST_CASE("The fp8 kernel takes 32 inputs to a block, and 31 + 4n for a run", "[conv]") {
  const auto [columns, run] = GENERATE(table<Count, Count>({{28, 31 + 4 * 28}, {2, 39}, {1, 34}}));
  const std::string workload =
      convolution_of(1, {1, 32, 8, columns + 2}, {16, 32, 3, 3}, "", "fp8");
  const std::string fp8_unit = "machine.tile.amp_macs.fp8_half=8";
  const Strings settings =
      rank_with(workload, {form_is("windowed"), {"grains", Counts{1, 32, 16}}}, {fp8_unit});
  // Each of the six workers has one row.
  const Count clearing = 6 * (5 + ceil_div(2 * 6 * columns, 3));
  const Count window = 3 * (14 + 3 * (12 + 64 + 18 + 6 * (18 + run)));
  check_phase(workload, settings, "multiply",
              Cycles(13 + 218 + 17 + 23 + clearing + 14 + 14 + window));
}

TEST_CASE("A 3 x 3 layer is quicker in fp8 than in half, if the machine has the unit", "[conv]") {
  const auto cycles_in = [](const char* type, Count macs) {
    const std::string workload =
        convolution_of(16, {1, 64, 28, 28}, {32, 64, 3, 3}, "pads: 1, partials: half", type);
    const Result result =
        checked_run(workload, {fmt::format("machine.tile.amp_macs.fp8_half={}", macs)});
    return result.simulation->profile.cycles;
  };
  CHECK(cycles_in("fp8", 8) * 4 < cycles_in("half", 8) * 3);
  CHECK(cycles_in("fp8", 0) > cycles_in("half", 0));
}

TEST_CASE("A pool takes 3 cycles for each position, tap and vector", "[conv]") {
  const std::string workload = R"(machine: {tiles: 1}
tensors: {x: {shape: [1, 4, 8, 12], dtype: half}}
ops: [{name: y, op: max_pool, inputs: [x], kernel: 3}])";
  // Each worker has one row of 10 outputs.
  const Count worker = 30 + 15 + 10 + 9 * (23 + 4 + 3 * 10);
  check_phase(workload, {}, "pool", TilePrices(gc200_with(1).tile).supervisor_vertex(worker));
}

TEST_CASE("The sliding kernel takes a cycle for each position and row of the window", "[conv]") {
  const std::string workload =
      convolution_of(1, {1, 4, 8, 42}, {4, 1, 3, 3}, "groups: 4, partials: half");
  check_phase(workload, rank_with(workload, {{"kernel", std::string("sliding")}}), "multiply",
              Cycles(13 + 3 * (123 + 6 * (17 + 20 + 40))));
}

TEST_CASE("On one tile, a windowed kernel takes as long as its estimate", "[conv]") {
  FOR_SEEDS(dice, 20);
  const Count groups = dice.among<Count>({1, 1, 6});
  const Count inputs = groups > 1 ? 1 : dice.between(1, 40);
  const std::string workload = convolution_of(
      1, {dice.between(1, 2), groups * inputs, dice.between(5, 12), dice.between(5, 20)},
      {groups * dice.between(1, 20), inputs, dice.between(2, 5), dice.between(2, 5)},
      fmt::format("groups: {}, pads: {}, strides: {}, partials: {}", groups, dice.between(0, 2),
                  dice.between(1, 2), dice.among({"half", "float"})),
      dice.among({"half", "float"}));
  CAPTURE(workload);
  const Strings rank = rank_with(workload, {form_is("windowed")});
  CHECK(plan_job(job_of(workload, rank)).ops[0].estimate.cycles.of("multiply") ==
        timed_run(workload, rank).ops[0].cycles.of("multiply"));
}

TEST_CASE("Each form of a convolution gives the reference's values", "[conv]") {
  const std::string form = GENERATE("windowed", "expanded", "expanded_down", "expanded_across");
  const auto [inputs, image, weights, fp8_macs] =
      GENERATE(table<Count, std::string, std::string, Count>({{3, "half", "half", 0},
                                                              {16, "half", "half", 0},
                                                              {19, "fp8", "fp8", 8},
                                                              {19, "fp8", "fp8", 0},
                                                              {16, "half", "fp8", 0},
                                                              {3, "half", "float", 0}}));
  const std::string workload =
      convolution_of(3, {2, 2 * inputs, 9, 8}, {10, inputs, 3, 2},
                     "groups: 2, strides: [2, 1], dilations: [1, 2], pads: [1, 0, 2, 1]");
  const Strings types{"tensors.x.dtype=" + image, "tensors.w.dtype=" + weights,
                      fmt::format("machine.tile.amp_macs.fp8_half={}", fp8_macs)};
  CAPTURE(form, types);
  CHECK(checked_run(workload, rank_with(workload, {form_is(form)}, types)).check_passed());
}

TEST_CASE("Windows that adjoin make a flat product", "[conv]") {
  const std::string workload = convolution_of(5, {2, 6, 8, 8}, {10, 6, 2, 2}, "strides: 2",
                                              GENERATE("half", "float", "fp8"));
  const Result result = checked_run(workload);
  CHECK(result.ops[0].facts.front() == form_is("flat"));
  CHECK(result.check_passed());
}

TEST_CASE("Merged groups do not mix", "[conv]") {
  const Count inputs = GENERATE(1, 2);
  const std::string workload = convolution_of(3, {1, 16 * inputs, 6, 7}, {48, inputs, 3, 3},
                                              "groups: 16, pads: 1, partials: half");
  const Count merged = GENERATE(4, 8);
  CHECK(checked_run(workload, rank_with(workload, {{"merged_groups", merged}})).check_passed());
}

TEST_CASE("Serial rounds of the windowed kernel save memory, and keep the values", "[conv]") {
  const bool over_inputs = GENERATE(true, false);
  const Count inputs = over_inputs ? 128 : 16;
  const std::string workload =
      convolution_of(12, {1, inputs, 12, 12}, {over_inputs ? 32 : 256, inputs, 3, 3},
                     fmt::format("pads: 1, partials: {}", GENERATE("half", "float")));
  CAPTURE(workload);
  const Result quickest = checked_run(workload);
  const Result smallest = checked_run(workload, {"ops.y.memory_proportion=0"});
  const PlanFacts::value_type serial{"serial", over_inputs ? Counts{16, 1} : Counts{1, 16}};
  CHECK(std::ranges::count(smallest.ops[0].facts, serial) == 1);
  CHECK(smallest.check_passed());
  CHECK(smallest.ops[0].estimate.temp_bytes < quickest.ops[0].estimate.temp_bytes);
}

TEST_CASE("One channel under a wide window is expanded, and is quick", "[conv]") {
  const std::string workload =
      convolution_of(1472, {1440, 1, 15, 200}, {100, 1, 5, 200}, "partials: float");
  // The windowed kernel, with one channel in each grain of four, takes over a million.
  CHECK(timed_run(workload).profile.cycles < Cycles(150'000));
}

}  // namespace tilesim
