#include "models/compiler/planners/partial_sums/plan.hpp"

#include <fmt/core.h>

#include "tests/support/jobs.hpp"

namespace tilesim::compiler::partial_sums {
namespace {

/// One brick of outputs, whose k is split over `fan_in` tiles.
std::string split_product(Count rows, Count fan_in) {
  return fmt::format(R"(
machine: {{tiles: {2}}}
run: {{partials: half}}
tensors: {{a: {{shape: [{0}, {1}], dtype: half}}, b: {{shape: [{1}, 16], dtype: half}}}}
ops: [{{name: y, op: matmul, inputs: [a, b], partition: [1, {2}, 1]}}])",
                     rows, 16 * fan_in, fan_in);
}

}  // namespace

TEST_CASE("A stage costs what PopLibs's formulas give", "[partial_sums]") {
  const auto [elements, fan_in, is_fast, clocks] = GENERATE(table<Count, Count, bool, Count>({
      {2688, 4, false, 1008 + 1413},
      {17'520, 8, false, 14'411 - 238},
      {13'120, 4, true, 10'279 - 238},
      // It receives over 32 KiB, so it goes by pointers.
      {24'576, 4, false, 6144 * 3 / 2 + 6 * (32 + 128 * 20)},
  }));
  const Machine machine = gc200_with(1472);
  const ExchangePrices exchange(machine);
  const Plan plan{
      fan_in, 16, ElementType::Half, ElementType::Half, false, {.fast_reduce = is_fast}};
  const Price price =
      price_of(plan, elements, TilePrices(machine.tile), exchange, CostModel::Vendor);
  CHECK((price.total() - exchange.fixed()).count() == clocks);
}

TEST_CASE("Many partials are summed in stages, unless that is turned off", "[partial_sums]") {
  const auto stages = [](Count fan_in, bool is_staged) {
    const auto fan_ins = Plan{.fan_in = fan_in, .options = {.staged_reduce = is_staged}}.stages();
    return Counts(fan_ins.begin(), fan_ins.end());
  };
  CHECK(stages(15, true) == Counts{15});
  CHECK(stages(42, true) == Counts{7, 6});
  CHECK(stages(125, true) == Counts{5, 5, 5});
  CHECK(stages(125, false) == Counts{125});
}

TEST_CASE("The simulated kernel takes its formula's clocks, with no copies", "[partial_sums]") {
  const Breakdown cycles = timed_run(split_product(168, 4)).ops.front().cycles;
  const Cycles computing = cycles.of(Activity::Kernels) + cycles.of(Activity::Imbalance);
  CHECK((computing - cycles.of("multiply")).count() == 1413);
  CHECK(cycles.of(Activity::Rearranging).count() == 0);
}

TEST_CASE("Any fan-in gives the right sums", "[partial_sums]") {
  const Count fan_in = GENERATE(2, 7, 16, 17, 43, 125, 131);
  const Count rows = GENERATE(1, 5, 200);
  const std::string staged = GENERATE("true", "false");
  CAPTURE(fan_in, rows, staged);
  CHECK(
      run_job(job_of(split_product(rows, fan_in), {"run.staged_reduce=" + staged}), {.check = true})
          .check_passed());
}

}  // namespace tilesim::compiler::partial_sums
