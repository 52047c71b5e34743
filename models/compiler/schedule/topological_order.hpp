#pragma once

#include <vector>

#include "models/core/count.hpp"

namespace tilesim::compiler::schedule {

/// An acyclic graph that keeps its nodes in a topological order while edges are added. An edge that
/// agrees with the order is added at once. Any other takes a search of only the nodes between its
/// two ends.
class TopologicalOrder {
 public:
  /// `order` must list each node once, and before all its successors.
  TopologicalOrder(std::vector<std::vector<Count>> successors, std::vector<Count> order);

  /// Adds an edge, unless that would close a cycle. Returns whether it did.
  bool try_add_edge(Count from, Count to);

 private:
  /// For each position from `first` to `last`, whether a path leads there from the node at `first`.
  std::vector<bool> reached_between(Count first, Count last) const;

  std::vector<std::vector<Count>> m_successors;
  std::vector<Count> m_order;
  std::vector<Count> m_positions;  ///< Each node's position in the order.
};

}  // namespace tilesim::compiler::schedule
