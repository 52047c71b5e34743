#include "models/compiler/passes/auxiliary_ops.hpp"

namespace tilesim::compiler {

ValueId add_move(Graph& graph, Op op, OpCategory category, std::vector<ValueId> inputs) {
  const Value& model = graph[inputs.front()];
  const ValueId result =
      graph.add(Value{.name = model.name, .type = model.type, .slice = op.slice});
  op.category = category;
  op.inputs = std::move(inputs);
  op.results = {result};
  graph.add(std::move(op));
  return result;
}

Op copy_op_for(const Graph& graph, ValueId result, const ExecutionContext& context,
               std::string signature) {
  const Value& value = graph[result];
  const Op& producer = graph[*value.producer];
  Op copy{value.name, producer.family, producer.origin};
  copy.context = context;
  copy.slice = value.slice;
  copy.signature = std::move(signature);
  return copy;
}

}  // namespace tilesim::compiler
