#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {

Graph overlap_host(Graph graph) {
  const std::vector<std::vector<OpId>> readers = graph.readers();
  const auto carry = [&](ValueId value) {
    graph[value].is_carried = graph[value].is_lasting = true;
  };
  for (Op& op : graph.ops) {
    const TaskKind kind = kind_of(graph, op);
    if (kind == TaskKind::HostLoad) {
      --op.lag;
      for (const OpId copy : readers[index(op.results.front())]) {
        --graph[copy].lag;
        carry(graph[copy].results.front());
      }
    } else if (kind == TaskKind::HostStore) {
      ++op.lag;
      carry(op.inputs.front());
    }
  }
  const Count least =
      graph.ops.empty() ? 0 : std::ranges::min_element(graph.ops, {}, &Op::lag)->lag;
  for (Op& op : graph.ops) {
    op.set_lag(op.lag - least);
  }
  return graph;
}

}  // namespace tilesim::compiler
