#pragma once

#include <array>
#include <vector>

#include "models/core/count.hpp"

namespace tilesim::compiler::schedule {

/// The cost of an order. Its parts are compared lexicographically.
struct OrderCost {
  double level = 0;  ///< Of execution phases, pipeline stages and crossings between chips.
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
/// It models a tensor's live range, a tied pair, or with `from_start` a node's priority.
struct WeightedSpan {
  OrderCost weight;
  std::vector<Count> nodes;  ///< Distinct.
  bool from_start = false;
  bool to_end = false;
};

/// Nodes to be put in an order, so that the spans cost least.
struct Problem {
  std::vector<std::vector<Count>> successors;  ///< By node. They form no cycle.
  std::vector<WeightedSpan> spans;

  Count size() const { return std::ssize(successors); }
  /// By node: the positions of its spans.
  std::vector<std::vector<Count>> spans_by_node() const;
  std::vector<std::vector<Count>> predecessors() const;
};

using Order = std::vector<Count>;

/// Kahn's algorithm. Of the nodes that are ready it takes the one that adds least to what is
/// spanned, and then the first.
Order greedy_order(const Problem& problem);

/// Moves blocks of neighbours to strictly better places, until none can or a budget of steps is
/// spent. The budget follows the problem's size, so the result is the same on every computer.
Order shifted(const Problem& problem, Order order);

}  // namespace tilesim::compiler::schedule
