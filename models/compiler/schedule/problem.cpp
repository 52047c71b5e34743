#include "models/compiler/schedule/problem.hpp"

namespace tilesim::compiler::schedule {

std::vector<std::vector<Count>> Problem::spans_by_node() const {
  std::vector<std::vector<Count>> by_node(size());
  for (Count span = 0; span < std::ssize(spans); ++span) {
    for (const Count node : spans[span].nodes) {
      by_node[node].push_back(span);
    }
  }
  return by_node;
}

std::vector<std::vector<Count>> Problem::predecessors() const {
  std::vector<std::vector<Count>> before(size());
  for (Count node = 0; node < size(); ++node) {
    for (const Count next : successors[node]) {
      before[next].push_back(node);
    }
  }
  return before;
}

}  // namespace tilesim::compiler::schedule
