#include "models/compiler/ir/builder.hpp"
#include "models/compiler/ops/collective.hpp"
#include "models/compiler/passes/passes.hpp"
#include "models/compiler/schedule/order.hpp"

namespace tilesim::compiler {
namespace {

std::vector<bool> equality_of_results(const Op& op, const std::vector<bool>& of_inputs,
                                      AcrossReplicas across) {
  if (op.category == OpCategory::Transfer) {
    return op.transfers.replica_equality(of_inputs);
  }
  const bool is_equal = across == AcrossReplicas::No
                            ? std::ranges::all_of(of_inputs, std::identity{})
                            : across == AcrossReplicas::Equalises;
  return std::vector<bool>(op.results.size(), is_equal);
}

AcrossReplicas across_replicas(const Op& op) {
  return op.operation ? op.operation->across_replicas() : AcrossReplicas::No;
}

/// Marks each op's results, given the marks of its inputs. Returns whether some state turned out to
/// differ between the replicas, in which case its readers must be marked again.
bool mark_results(Graph& graph, std::span<const OpId> order) {
  bool is_stale = false;
  for (const OpId id : order) {
    const Op& op = graph[id];
    std::vector<bool> of_inputs;
    for (const ValueId input : op.inputs) {
      of_inputs.push_back(graph[input].is_replica_equal);
    }
    const std::vector<bool> of_results = equality_of_results(op, of_inputs, across_replicas(op));
    for (std::size_t i = 0; i < of_results.size(); ++i) {
      graph[op.results[i]].is_replica_equal = of_results[i];
    }
    if (op.category == OpCategory::Update && of_inputs.front() && !of_results.front()) {
      graph[op.inputs.front()].is_replica_equal = false;
      is_stale = true;
    }
  }
  return is_stale;
}

}  // namespace

Graph mark_replica_equality(Graph graph, Count replicas) {
  ir::Builder builder(graph);
  // Only weights start out equal. Any other tensor stands for each replica's own data, whatever
  // values this run gives it.
  for (Count i = 0; i < std::ssize(graph.values); ++i) {
    const SourceTraits* traits = graph.traits_of(id_at<ValueId>(i));
    graph.values[i].is_replica_equal =
        replicas == 1 || (traits != nullptr && traits->is_equal_on_replicas());
  }
  const std::vector<OpId> order = runnable_ops(graph);
  for (bool is_stale = replicas > 1; is_stale;) {
    is_stale = mark_results(graph, order);
  }
  for (const OpId id : order) {
    const Op& op = graph[id];
    if (across_replicas(op) != AcrossReplicas::No && graph[op.inputs.front()].is_replica_equal) {
      CollectiveAttributes local = *collective_attributes(op.operation);
      local.is_local = true;
      builder.set_operation(id, make_operation(local, op.operation->input_types()));
    }
  }
  return graph;
}

}  // namespace tilesim::compiler
