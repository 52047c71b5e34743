#include "models/compiler/ir/builder.hpp"
#include "models/compiler/ops/collective.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/passes/passes.hpp"

namespace tilesim::compiler {

Graph drop_lone_collectives(Graph graph) {
  ir::Builder builder(graph);
  for (const OpId id : graph.op_ids()) {
    const Op& op = graph[id];
    const CollectiveAttributes* collective = collective_attributes(op.operation);
    if (collective == nullptr || collective->group.size > 1) {
      continue;
    }
    const TensorType& result = graph[op.results.front()].type;
    if (result.element == graph[op.inputs.front()].type.element) {
      builder.set_operation(
          id, make_operation(ReshapeAttributes{result.shape}, builder.types_of(op.inputs)));
    }
  }
  return graph;
}

}  // namespace tilesim::compiler
