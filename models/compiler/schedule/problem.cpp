#include "models/compiler/schedule/problem.hpp"

namespace tilesim::schedule {

std::vector<std::vector<Count>> Problem::claims_by_node() const {
  std::vector<std::vector<Count>> by_node(size());
  for (Count claim = 0; claim < std::ssize(claims); ++claim) {
    for (const Count node : claims[claim].nodes) {
      by_node[node].push_back(claim);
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

}  // namespace tilesim::schedule
