#pragma once

#include <array>
#include <vector>

#include "models/core/count.hpp"

namespace tilesim::compiler::schedule {

/// The cost of an order. Its parts are compared lexicographically.
struct OrderCost {
  /// The cost of disordering execution phases, pipeline stages and rounds of copies between chips.
  double level = 0;
  double priority = 0;
  double slice = 0;
  double slice_priority = 0;
  double tie = 0;
  double bytes = 0;

  OrderCost& operator+=(const OrderCost& other) {
    return *this = {level + other.level, priority + other.priority,
                    slice + other.slice, slice_priority + other.slice_priority,
                    tie + other.tie,     bytes + other.bytes};
  }
  OrderCost operator*(Count times) const {
    const auto by = static_cast<double>(times);
    return {level * by, priority * by, slice * by, slice_priority * by, tie * by, bytes * by};
  }
  auto operator<=>(const OrderCost&) const = default;
};

/// A cost that is paid for each position in the order between the first and the last of some nodes.
/// It models a tensor's live range or a tied pair. With `from_start` it models a node's priority.
struct WeightedSpan {
  OrderCost weight;
  std::vector<Count> nodes;  ///< No node is listed twice.
  bool from_start = false;
  bool to_end = false;
};

/// A scheduling problem: to order the nodes of an acyclic graph so that the spans cost least.
struct Problem {
  std::vector<std::vector<Count>> successors;  ///< For each node, those that must come after it.
  std::vector<WeightedSpan> spans;

  Count size() const { return std::ssize(successors); }
  /// For each node, the positions of its spans in `spans`.
  std::vector<std::vector<Count>> spans_by_node() const;
  std::vector<std::vector<Count>> predecessors() const;
};

using Order = std::vector<Count>;

/// A first order, by Kahn's algorithm. Of the ready nodes it takes the one that adds least to the
/// weight of the open spans, and on a tie the one with the lowest number.
Order greedy_order(const Problem& problem);

/// Improves an order by local search. It moves blocks of neighbouring nodes to strictly better
/// places, until none can move or a budget is spent. The budget counts steps and not time, so the
/// result is the same on every computer.
Order shifted(const Problem& problem, Order order);

}  // namespace tilesim::compiler::schedule
