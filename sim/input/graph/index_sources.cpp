#include "sim/input/graph/index_sources.hpp"

#include <set>

#include "models/compiler/ops/lookup.hpp"

namespace tilesim::input {

std::optional<Count> source_behind(const compiler::Graph& graph, compiler::ValueId value) {
  while (graph[value].producer) {
    const compiler::Op& op = graph[*graph[value].producer];
    if (op.operation->name() != "reshape" && op.operation->name() != "cast") {
      return std::nullopt;
    }
    value = op.inputs.front();
  }
  return index(value);
}

void note_index_ranges(compiler::Workload& workload) {
  const compiler::Graph& graph = workload.graph;
  std::set<std::pair<compiler::ValueId, Count>> seen;
  std::vector<std::pair<compiler::ValueId, Count>> open;
  for (const compiler::Op& op : graph.ops) {
    if (const std::optional<Count> size = compiler::indexed_size(op.operation)) {
      open.emplace_back(op.inputs[compiler::indices_input], *size);
    }
  }
  while (!open.empty()) {
    const auto [value, size] = open.back();
    open.pop_back();
    if (!graph[value].producer) {
      std::optional<Count>& range = workload.sources[index(value)].index_range;
      range = std::min(range.value_or(size), size);
      continue;
    }
    const compiler::Op& op = graph[*graph[value].producer];
    if (!op.operation->is_view() && op.operation->name() != "cast") {
      continue;
    }
    for (const compiler::ValueId input : op.inputs) {
      if (seen.emplace(input, size).second) {
        open.emplace_back(input, size);
      }
    }
  }
}

}  // namespace tilesim::input
