#include "models/compiler/schedule/topological_order.hpp"

#include "tests/support/testing.hpp"

namespace tilesim::compiler::schedule {
namespace {

/// The plain version: a search of the whole graph.
bool has_path(const std::vector<Counts>& successors, Count from, Count to) {
  return from == to || std::ranges::any_of(successors[from], [&](Count next) {
           return has_path(successors, next, to);
         });
}

}  // namespace

TEST_CASE("An edge is refused only if it closes a cycle", "[schedule]") {
  constexpr Count nodes = 12;
  constexpr Count edges = 40;
  Dice dice(GENERATE(range(0, 50)));
  std::vector<Counts> successors(nodes);
  TopologicalOrder order(successors, dice.permutation(nodes));
  for (Count edge = 0; edge < edges; ++edge) {
    const Count from = dice.between(0, nodes - 1);
    const Count to = dice.between(0, nodes - 1);
    const bool closes_cycle = has_path(successors, to, from);
    REQUIRE(order.try_add_edge(from, to) == !closes_cycle);
    if (!closes_cycle) {
      successors[from].push_back(to);
    }
  }
}

}  // namespace tilesim::compiler::schedule
