#include "models/compiler/passes/passes.hpp"
#include "models/compiler/schedule/order.hpp"

namespace tilesim {
namespace {

std::vector<bool> equality_of_results(const Op& op, const std::vector<bool>& of_inputs,
                                      AcrossReplicas across) {
  if (op.role == Role::Exchange) {
    return op.exchange.replica_equality(of_inputs);
  }
  const bool is_equal = across == AcrossReplicas::No
                            ? std::ranges::all_of(of_inputs, std::identity{})
                            : across == AcrossReplicas::Equalises;
  return std::vector<bool>(op.results.size(), is_equal);
}

}  // namespace

Graph mark_replica_equality(Graph graph, Count replicas, Catalogue& catalogue) {
  // Any other tensor stands for each replica's own data, whatever values it is given here.
  for (Value& value : graph.values) {
    value.is_replica_equal =
        replicas == 1 || (value.portion && graph.supplies[value.portion->tensor].is_weight);
  }
  for (const OpId id : runnable_ops(graph)) {
    Op& op = graph[id];
    std::vector<bool> of_inputs;
    for (const ValueId input : op.inputs) {
      of_inputs.push_back(graph[input].is_replica_equal);
    }
    const AcrossReplicas across = op.role == Role::Planned
                                      ? catalogue[op.definition].kind->across_replicas
                                      : AcrossReplicas::No;
    if (across != AcrossReplicas::No && of_inputs.front()) {
      op.definition = catalogue.reread(op.definition, inputs_of(graph, op.inputs));
    }
    const std::vector<bool> of_results = equality_of_results(op, of_inputs, across);
    for (std::size_t i = 0; i < of_results.size(); ++i) {
      graph[op.results[i]].is_replica_equal = replicas == 1 || of_results[i];
    }
  }
  return graph;
}

}  // namespace tilesim
