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

std::vector<Count> unit_of_each_op(const Graph& graph, std::span<const Unit> units) {
  std::vector<Count> unit_of(graph.ops.size());
  for (Count unit = 0; unit < std::ssize(units); ++unit) {
    for (const OpId op : units[unit]) {
      unit_of[index(op)] = unit;
    }
  }
  return unit_of;
}

}  // namespace tilesim
