// The numbered cases are worked examples of PopLibs's behaviour. Case 14 is with the vertices.
#include <cmath>

#include "tests/models/compiler/planners/reduction/trial.hpp"

namespace tilesim::compiler::reduction {
namespace {

Contract with_function(ReduceFunction function, Contract contract) {
  contract.function = function;
  return contract;
}

Contract scaled_update(Contract contract, double scale) {
  contract.scale = {.constant = scale};
  contract.supplied_output = {contract.output_shape(), contract.input.element};
  contract.update = true;
  return contract;
}

}  // namespace

TEST_CASE("Case 1: one row is a copy, with no compute set", "[reduction]") {
  const Outcomes outcome = run({sum_of({3, 1, 5}, {1})});
  CHECK(outcome.plan.compute_sets() == 0);
  CHECK(outcome.plan.outcomes[0].output.layout->shape == Shape{3, 5});
  CHECK(outcome.values[0] == numbers_of(array_of({{15}})));
}

TEST_CASE("Case 2: one row is still squared, scaled and added", "[reduction]") {
  const Contract squares = with_function(ReduceFunction::SquareAdd, sum_of({2}, {}));
  CHECK(run({scaled_update(squares, 0.5), {2, -3}, {1, 1}}).values[0] == Numbers{3, 5.5});
}

TEST_CASE("Case 3: no rows give the identity, and update nothing", "[reduction]") {
  using enum ReduceFunction;
  using Row = std::tuple<ReduceFunction, ElementType, double>;
  const auto [function, type, identity] =
      GENERATE(values<Row>({{Add, ElementType::Float, 0},
                            {Mul, ElementType::Half, 1},
                            {Max, ElementType::Float, -HUGE_VAL},
                            {Min, ElementType::Int, INT32_MAX},
                            {And, ElementType::Bool, 1},
                            {Or, ElementType::Bool, 0}}));
  CHECK(run({with_function(function, sum_of({0, 4}, {0}, type))}).values[0] ==
        Numbers(4, identity));
  const Outcomes update = run({scaled_update(sum_of({0, 4}), 2), {}, {5, 6, 7, 8}});
  CHECK(update.values[0] == Numbers{5, 6, 7, 8});
  CHECK(update.cycles == Cycles(0));
}

TEST_CASE("Case 4: no columns are no work", "[reduction]") {
  const Outcomes outcome = run({sum_of({3, 0})});
  CHECK(outcome.values[0].empty());
  CHECK(outcome.cycles == Cycles(0));
}

TEST_CASE("Case 5: a repeated axis counts once, and a missing one is refused", "[reduction]") {
  CHECK(run({sum_of({2, 3}, {0, 0})}).values[0] == Numbers{3, 5, 7});
  CHECK_THROWS_WITH(run({sum_of({2, 3}, {2})}), Contains("axis 2"));
}

TEST_CASE("Case 6: output shapes agree apart from axes of size 1", "[reduction]") {
  Contract contract = sum_of({2, 3});
  contract.supplied_output = {{1, 3, 1}};
  CHECK(run({contract}).values[0] == Numbers{3, 5, 7});
  contract.supplied_output = {{4}};
  CHECK_THROWS_WITH(run({contract}), Contains("[3]") && Contains("[4]"));
}

TEST_CASE("Case 7: a scaled max and a half scale are refused", "[reduction]") {
  Contract contract = sum_of({2, 3});
  contract.scale = {.constant = 2};
  CHECK_THROWS_WITH(with_function(ReduceFunction::Max, contract).check(), Contains("no scale"));
  contract.scale->tensor = {{1}, ElementType::Half};
  CHECK_THROWS_WITH(contract.check(), Contains("scale is a half tensor"));
}

TEST_CASE("Case 8: log_add needs two rows", "[reduction]") {
  const Count rows = GENERATE(0, 1);
  CHECK_THROWS_WITH(run({with_function(ReduceFunction::LogAdd, sum_of({rows, 4}))}),
                    Contains("two or more"));
}

TEST_CASE("Case 9: halves accumulate in float", "[reduction]") {
  Numbers values(42, 1);
  values[0] = 4096;
  CHECK(run({sum_of({42}, {0}, ElementType::Half), values}).values[0] == Numbers{4136});
}

TEST_CASE("Case 10: input is squared once, before or after an exchange", "[reduction]") {
  const Contract squares = with_function(ReduceFunction::SquareAdd, sum_of({4}));
  CHECK(run({squares, {1, 2, 3, 4}, {}, GENERATE(2, 4)}).values[0] == Numbers{30});
}

TEST_CASE("Case 11: scale and update apply once", "[reduction]") {
  CHECK(run({scaled_update(sum_of({8}), 0.5), Numbers(8, 1), {10}, 4}).values[0] == Numbers{14});
}

TEST_CASE("Case 12: log_add scales and updates in logarithms", "[reduction]") {
  const Contract logs = with_function(ReduceFunction::LogAdd, sum_of({3}));
  const Outcomes outcome = run({scaled_update(logs, std::log(2)), {0, 0, 0}, {std::log(4)}});
  CHECK(outcome.values[0][0] == Approx(std::log(10)));
}

TEST_CASE("Partials are float for half sums, and never narrower than the output", "[reduction]") {
  Contract halves = sum_of({4}, {0}, ElementType::Half);
  CHECK(halves.in_vertex_type() == ElementType::Float);
  CHECK(with_function(ReduceFunction::Max, halves).in_vertex_type() == ElementType::Half);
  halves.in_vertex_partials = ElementType::Half;
  CHECK(halves.in_vertex_type() == ElementType::Half);
  CHECK(halves.inter_tile_type() == ElementType::Float);
  halves.stated_type = ElementType::Float;
  CHECK(halves.in_vertex_type() == ElementType::Float);
}

}  // namespace tilesim::compiler::reduction
