#include "models/compiler/planners/reduction/cost.hpp"
#include "models/compiler/planners/reduction/sharing.hpp"
#include "models/core/elements.hpp"
#include "models/kernels/strided_reduction.hpp"
#include "tests/models/compiler/planners/reduction/trial.hpp"
#include "tests/support/layouts.hpp"

namespace tilesim::compiler::reduction {
namespace {

using Kinds = std::vector<Specialisation>;

Kinds kinds_of(const std::vector<ReductionTask>& tasks) {
  Kinds kinds;
  std::ranges::transform(tasks, std::back_inserter(kinds), &ReductionTask::kind);
  return kinds;
}

/// Of each vertex's only region.
template <class Measure>
Counts each(const std::vector<ReductionTask>& tasks, const Measure& measure) {
  Counts counts;
  for (const ReductionTask& task : tasks) {
    REQUIRE(task.regions.size() == 1);
    counts.push_back(std::invoke(measure, task.regions.front()));
  }
  return counts;
}

/// Small whole numbers, so that every order of adding them is exact.
Trial random_trial(Dice& dice, Count tiles) {
  using enum ReduceFunction;
  const Shape shape = random_shape(dice, 4, dice.among({3, 8, 12}));
  Trial trial{sum_of(shape, {}, dice.among({ElementType::Float, ElementType::Half}))};
  Contract& contract = trial.contract;
  for (Count axis = 0; axis < std::ssize(shape); ++axis) {
    if (dice.one_in(2)) {
      contract.dims.push_back(axis);
    }
  }
  contract.function = dice.among({Add, Add, SquareAdd, Max});
  trial.values.resize(contract.input.elements());
  std::ranges::generate(trial.values, [&] { return dice.between(-2, 2); });
  trial.input = share(random_layout(dice, shape, tiles));
  if (dice.one_in(2)) {
    contract.supplied_output = {contract.output_shape(), contract.input.element};
    contract.update = contract.function != Max && dice.one_in(2);
    trial.old_output = Numbers(contract.columns(), 3);
    trial.output = share(random_layout(dice, contract.output_shape(), tiles));
  }
  return trial;
}

Numbers reduce_element_by_element(const Trial& trial) {
  const Contract& contract = trial.contract;
  const bool is_max = contract.function == ReduceFunction::Max;
  const double start = contract.update ? 3 : 0;
  Numbers results(contract.columns(), is_max ? -HUGE_VAL : start);
  for (Count i = 0; i < contract.input.elements(); ++i) {
    Counts at = coordinates_of(i, contract.input.shape);
    for (const Count axis : contract.dims) {
      at[axis] = 0;
    }
    double& result = results[position_of(at, contract.kept_shape())];
    const double value = trial.values[i];
    const double term = contract.function == ReduceFunction::SquareAdd ? value * value : value;
    result = is_max ? std::max(result, value) : result + term;
  }
  for (double& result : results) {
    result = rounded(contract.output_type(), result);
  }
  return results;
}

}  // namespace

TEST_CASE("Case 13: lone half outputs are repacked into words, and floats stay", "[reduction]") {
  const auto output_sizes = [](ElementType type) {
    const Outcomes outcome = run({sum_of({5, 40}, {1}, type), Numbers(200, 1), {}, 5});
    CHECK(outcome.values[0] == Numbers(5, 40));
    Counts sizes;
    for (const Buffer& buffer : outcome.plan.outcomes[0].output.layout->buffers) {
      sizes.push_back(buffer.elements);
    }
    return sizes;
  };
  CHECK(output_sizes(ElementType::Half) == Counts{2, 2, 1});
  CHECK(output_sizes(ElementType::Float) == Counts(5, 1));
}

TEST_CASE("Case 15: 240 elements are one continuous vertex", "[reduction]") {
  const Outcomes outcome = run({sum_of({240})});
  CHECK(outcome.plan.compute_sets() == 1);
  CHECK(kinds_of(outcome.vertices(0)) == Kinds{Specialisation::Continuous});
  CHECK(outcome.values[0] == Numbers{28'680});
}

TEST_CASE("Case 16: 244 elements are split among the workers", "[reduction]") {
  const Outcomes outcome = run({sum_of({244})});
  CHECK(outcome.plan.compute_sets() == 2);
  CHECK(each(outcome.vertices(0), &ReductionRegion::elements) == Counts{42, 42, 40, 40, 40, 40});
  CHECK(outcome.values[0] == Numbers{29'646});
  // Two compute sets, with only a local sync between them.
  CHECK(outcome.cycles == Cycles((7 + 6 * 6 + 6 * (6 + 12 + 20) + 6) + (7 + 6 + 6 * 21 + 6)));
}

TEST_CASE("Case 17: 10 x 24 is six strided vertices", "[reduction]") {
  const Outcomes outcome = run({sum_of({10, 24})});
  CHECK(outcome.plan.compute_sets() == 1);
  REQUIRE(kinds_of(outcome.vertices(0)) == Kinds(6, Specialisation::Strided));
  for (const ReductionTask& task : outcome.vertices(0)) {
    CHECK(StridedReduction(task).fields() == StridedFields{1, 9, 12});
  }
}

TEST_CASE("Reduced axes with a kept one between them take strided-outer vertices", "[reduction]") {
  const Outcomes outcome = run({sum_of({3, 2, 4, 12}, {0, 2})});
  CHECK(outcome.plan.compute_sets() == 1);
  REQUIRE(kinds_of(outcome.vertices(0)) == Kinds(6, Specialisation::StridedOuter));
  for (const ReductionTask& task : outcome.vertices(0)) {
    // 4 columns, in 3 groups of 4 rows. Rows are 12 floats apart, and groups 96.
    CHECK(StridedReduction(task).fields() == StridedFields{1, 3, 6, 2, (96 - 3 * 12) / 2});
  }
  // Output (j, c) adds 96 g + 48 j + 12 r + c, over g < 3 and r < 4.
  Numbers sums;
  for (Count output = 0; output < 24; ++output) {
    const Count sum = 12 * (96 + 48 * (output / 12) + 18 + output % 12);
    sums.push_back(static_cast<double>(sum));
  }
  CHECK(outcome.values[0] == sums);
}

TEST_CASE("A workload's reduce op reaches the strided-outer vertex", "[reduction]") {
  const Result result = checked_run(R"(
machine: {tiles: 1}
tensors: {x: {shape: [3, 2, 4, 24], dtype: half}}
ops: [{name: y, op: reduce, inputs: [x], dims: [0, 2]}])");
  const PlanFacts& facts = result.ops[0].facts;
  CHECK(std::ranges::count(facts, PlanFacts::value_type{"vertices.strided_outer", Count{6}}) == 1);
}

TEST_CASE("Case 18: seven rows are dealt to four continuous vertices", "[reduction]") {
  const Outcomes outcome = run({sum_of({7, 10}, {1})});
  CHECK(outcome.plan.compute_sets() == 1);
  CHECK(kinds_of(outcome.vertices(0)) == Kinds(4, Specialisation::Continuous));
  CHECK(each(outcome.vertices(0), &ReductionRegion::width) == Counts{2, 2, 2, 1});
}

TEST_CASE("Case 19: two half columns are widened to a vector", "[reduction]") {
  const Outcomes outcome = run({sum_of({64, 2}, {0}, ElementType::Half)});
  CHECK(kinds_of(outcome.vertices(0)) == Kinds(6, Specialisation::Strided));
  CHECK(kinds_of(outcome.vertices(1)) == Kinds(2, Specialisation::Continuous));
  CHECK(outcome.values[0] == Numbers{4032, 4096});
}

TEST_CASE("Case 20: products have only the general code", "[reduction]") {
  const auto kinds_of_product = [](const Shape& shape) {
    Contract contract = sum_of(shape);
    contract.function = ReduceFunction::Mul;
    return kinds_of(run({contract}).vertices(0));
  };
  CHECK(kinds_of_product({8, 4}) == Kinds(2, Specialisation::General));
  CHECK(kinds_of_product({8}) == Kinds{Specialisation::ScalarRegions});
}

TEST_CASE("Case 21: equal regions go in blocks, the larger first", "[reduction]") {
  const ReductionRegion region{.width = 4, .partials = RegularPartials{.outer = 8, .stride = 4}};
  Counts shares;
  for (const Share& share : share_work({16, region}, {.quota = 6}, nullptr)) {
    shares.push_back(std::ssize(share.regions));
  }
  CHECK(shares == Counts{3, 3, 3, 3, 2, 2});
}

TEST_CASE("Case 22: reductions with equal rows merge, and share the workers", "[reduction]") {
  const Outcomes outcome =
      run({{sum_of({6, 3})}, {sum_of({6, 2})}, {sum_of({6, 1})}, {sum_of({5, 3})}});
  std::vector<std::pair<Count, Count>> groups_and_quotas;
  for (const Outcome& one : outcome.plan.outcomes) {
    groups_and_quotas.emplace_back(one.group, one.quota);
  }
  CHECK(groups_and_quotas == decltype(groups_and_quotas){{0, 5}, {0, 5}, {0, 5}, {1, 2}});
  CHECK(outcome.values == std::vector<Numbers>{{45, 51, 57}, {30, 36}, {15}, {30, 35, 40}});
  CHECK(worker_quota(1, 7, 7, 6) == 2);
}

TEST_CASE("Case 23: a value on each of 1,472 tiles takes a middle stage", "[reduction]") {
  const Outcomes outcome = run({sum_of({1472}), Numbers(1472, 1), {}, 1472}, gc200_with(1472));
  CHECK(outcome.plan.compute_sets() == 2);
  CHECK(outcome.plan.outcomes[0].stages == Strings{"middle", "final"});
  CHECK(each(outcome.vertices(0), &ReductionRegion::elements) == Counts(23, 64));
  CHECK(outcome.values[0] == Numbers{1472});
}

TEST_CASE("A run too long for 16 bits is split", "[reduction]") {
  Machine machine = gc200_with(1);
  machine.tile.workers = 1;
  CHECK(run({sum_of({2, 70'001}, {1}), Numbers(140'002, 1)}, machine).values[0] ==
        Numbers(2, 70'001));
}

TEST_CASE("The estimate prices each phase by the vendor's formulas", "[reduction]") {
  const Outcomes outcome = run({sum_of({20, 4}), {}, {}, 2});
  const Estimate estimated = estimate(outcome.plan, gc200_with(8));
  CHECK(estimated.cycles.of("local.compute") == Cycles(15 + 6 * (16 + 2 * (8 + 2 + 10))));
  CHECK(estimated.cycles.of("final.exchange") == Cycles(78 + 16 / 4));
  CHECK(estimated.cycles.of("final.compute") == Cycles(15 + 6 * (16 + 2 * (8 + 2 + 2))));
  CHECK(estimated.temp_bytes == Bytes(16 + 32));
}

TEST_CASE("Merged reductions of any layout match reducing element by element", "[reduction]") {
  FOR_SEEDS(dice, 600);
  Machine machine = gc200_with(dice.between(1, 7));
  machine.tile.workers = dice.among({1, 4, 6, 6, 12});
  std::vector<Trial> trials(dice.among({1, 1, 3}));
  std::ranges::generate(trials, [&] { return random_trial(dice, machine.tiles); });
  if (dice.one_in(4)) {
    trials.push_back(trials.front());
  }
  std::vector<Numbers> wanted;
  std::ranges::transform(trials, std::back_inserter(wanted), reduce_element_by_element);
  CHECK(run(trials, machine).values == wanted);
}

}  // namespace tilesim::compiler::reduction
