#include "models/graph/graph.hpp"

namespace tilesim {

std::vector<Count> Graph::use_counts() const {
  std::vector<Count> counts(values.size());
  for (const Op& op : ops) {
    for (const ValueId input : op.inputs) {
      ++counts[index(input)];
    }
  }
  for (const ValueId output : outputs) {
    ++counts[index(output)];
  }
  return counts;
}

}  // namespace tilesim
