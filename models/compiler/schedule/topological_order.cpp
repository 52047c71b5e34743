#include "models/compiler/schedule/topological_order.hpp"

#include <algorithm>
#include <utility>

#include "models/compiler/ops/views.hpp"

namespace tilesim::compiler::schedule {

TopologicalOrder::TopologicalOrder(std::vector<std::vector<Count>> successors,
                                   std::vector<Count> order)
    : m_successors(std::move(successors)),
      m_order(std::move(order)),
      m_positions(inverse_permutation(m_order)) {}

bool TopologicalOrder::try_add_edge(Count from, Count to) {
  const Count first = m_positions[to];
  const Count last = m_positions[from];
  if (first <= last) {
    const std::vector<bool> is_reached = reached_between(first, last);
    if (is_reached.back()) {
      return false;
    }
    // The node `to` moves behind `from`, and takes along the nodes that must follow it.
    std::stable_partition(m_order.begin() + first, m_order.begin() + last + 1,
                          [&](Count node) { return !is_reached[m_positions[node] - first]; });
    for (Count position = first; position <= last; ++position) {
      m_positions[m_order[position]] = position;
    }
  }
  m_successors[from].push_back(to);
  return true;
}

std::vector<bool> TopologicalOrder::reached_between(Count first, Count last) const {
  std::vector<bool> is_reached(last - first + 1);
  is_reached.front() = true;
  for (Count position = first; position < last; ++position) {
    if (!is_reached[position - first]) {
      continue;
    }
    for (const Count next : m_successors[m_order[position]]) {
      if (m_positions[next] <= last) {
        is_reached[m_positions[next] - first] = true;
      }
    }
  }
  return is_reached;
}

}  // namespace tilesim::compiler::schedule
