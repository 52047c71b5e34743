#include "models/compiler/schedule/problem.hpp"

#include <optional>

#include "tests/support/testing.hpp"

namespace tilesim::compiler::schedule {
namespace {

Problem random_problem(Dice& dice) {
  Problem problem;
  problem.successors.resize(dice.between(1, 9));
  const Counts names = dice.permutation(problem.size());
  for (Count edge = dice.between(0, problem.size()); edge > 0; --edge) {
    const Count from = dice.between(0, problem.size() - 1);
    if (const Count to = dice.between(from, problem.size() - 1); to > from) {
      problem.successors[names[from]].push_back(names[to]);
    }
  }
  problem.spans.resize(dice.between(0, 12));
  for (WeightedSpan& span : problem.spans) {
    const auto sometimes = [&] {
      return dice.one_in(9) ? static_cast<double>(dice.between(-2, 2)) : 0;
    };
    span = {{.priority = sometimes(),
             .tie = sometimes(),
             .bytes = static_cast<double>(dice.between(1, 99))},
            dice.permutation(problem.size()),
            dice.one_in(5),
            dice.one_in(5)};
    span.nodes.resize(dice.between(1, std::min<Count>(3, problem.size())));
  }
  return problem;
}

/// The plain cost of an order, if it keeps the constraints.
std::optional<OrderCost> cost_of(const Problem& problem, const Order& order) {
  const auto place = [&](Count node) { return std::ranges::find(order, node) - order.begin(); };
  for (Count node = 0; node < problem.size(); ++node) {
    if (std::ranges::any_of(problem.successors[node],
                            [&](Count next) { return place(next) < place(node); })) {
      return std::nullopt;
    }
  }
  OrderCost cost;
  for (const WeightedSpan& span : problem.spans) {
    const auto [first, last] = std::ranges::minmax(span.nodes, {}, place);
    cost += span.weight *
            ((span.to_end ? problem.size() : place(last)) - (span.from_start ? -1 : place(first)));
  }
  return cost;
}

}  // namespace

TEST_CASE("Of two branches, the one that leaves less behind runs first", "[schedule]") {
  // a -> b -> e and c -> d -> e, with results of 6, 9, 40, 3 and 2 bytes.
  const Problem problem{{{1}, {4}, {3}, {4}, {}},
                        {{{.bytes = 6}, {0, 1}},
                         {{.bytes = 9}, {1, 4}},
                         {{.bytes = 40}, {2, 3}},
                         {{.bytes = 3}, {3, 4}},
                         {{.bytes = 2}, {4}}}};
  const Order order = shifted(problem, greedy_order(problem));
  CHECK(order == Order{2, 3, 0, 1, 4});
  const double both_ends_counted = cost_of(problem, order).value().bytes + 6 + 9 + 40 + 3 + 2;
  CHECK(both_ends_counted == 124);
}

TEST_CASE("No move of any block improves a shifted order", "[schedule]") {
  FOR_SEEDS(dice, 400);
  const Problem problem = random_problem(dice);
  const Order start = greedy_order(problem);
  const Order order = shifted(problem, start);
  REQUIRE(std::ssize(order) == problem.size());
  REQUIRE(cost_of(problem, order));
  const OrderCost cost = *cost_of(problem, order);
  CHECK(cost <= cost_of(problem, start).value());

  for (auto begin = 0; begin < problem.size(); ++begin) {
    for (auto middle = begin + 1; middle < problem.size(); ++middle) {
      for (auto end = middle + 1; end <= problem.size(); ++end) {
        Order moved = order;
        std::rotate(moved.begin() + begin, moved.begin() + middle, moved.begin() + end);
        REQUIRE(cost_of(problem, moved).value_or(cost) >= cost);
      }
    }
  }
}

}  // namespace tilesim::compiler::schedule
