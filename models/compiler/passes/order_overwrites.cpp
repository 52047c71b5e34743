#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {

Graph order_overwrites(Graph graph) {
  const std::vector<std::vector<OpId>> readers = graph.readers();
  for (const OpId writer : graph.op_ids()) {
    for (const ValueId target : graph[writer].modified_inputs()) {
      for (const ValueId value : graph.with_views(target, readers)) {
        std::ranges::remove_copy(readers[index(value)], std::back_inserter(graph[writer].after),
                                 writer);
      }
    }
  }
  return graph;
}

}  // namespace tilesim::compiler
