#include <map>

#include "models/compiler/ir/builder.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/compiler/passes/passes.hpp"
#include "models/compiler/passes/training/training.hpp"
#include "models/compiler/planners/sparse/sparse_layer.hpp"
#include "models/compiler/planners/static_sparse/static_layer.hpp"
#include "models/compiler/schedule/order.hpp"

namespace tilesim::compiler {
namespace {

/// The passes that training needs of each sparse layer, by the value that holds the layer's
/// weights.
using TrainingPasses = std::map<ValueId, sparse::Passes>;

TrainingPasses passes_for_training(const Graph& graph) {
  if (!graph.training) {
    return {};
  }
  const ValueId loss = graph.outputs[graph.training->loss_output].value;
  const std::vector<bool> active = active_values(graph, graph.training->weight_values(), loss);
  TrainingPasses passes;
  for (const Op& op : graph.ops) {
    const SparsePass* pass = as_sparse_pass(*op.operation);
    if (pass != nullptr && active[index(op.results.front())]) {
      const ValueId values = op.inputs[pass->values_input()];
      passes[values] = {{true, true, active[index(values)]}};
    }
  }
  return passes;
}

/// Makes a layer support further passes. A static layer has only the forward pass, and its gradient
/// rule reports that.
void provide_for(SparseLayerAttributes& common, const sparse::Passes& added) {
  if (common.layer.is_static) {
    return;
  }
  common.passes.add(added);
  common.layer.passes.add(added);
  if (!common.has_plan_passes) {
    common.options.planned.add(added);
  }
}

class SparseLayerPlanner {
 public:
  SparseLayerPlanner(Graph& graph, std::span<Source> sources, const Machine& machine)
      : m_graph(graph), m_builder(graph), m_sources(sources), m_machine(machine) {}

  void visit(OpId id) {
    const Op& op = m_graph[id];
    require_unpacked_inputs(m_graph, op);
    const auto* pass = as_sparse_pass(*op.operation);
    if (pass == nullptr) {
      return;
    }
    SparsePassAttributes attributes = pass->attributes();
    if (const ValueId values = op.inputs[pass->values_input()]; m_training.contains(values)) {
      provide_for(attributes.common, m_training.at(values));
    }
    std::shared_ptr<const SparseStorage>& layer = m_layers[attributes.common];
    if (!layer) {
      layer = plan(attributes.common);
    }
    attributes.storage = layer;
    m_builder.set_operation(
        id, with_casts_of(*op.operation, make_operation(attributes, pass->input_types())));
    define_own_weights(op);
  }

 private:
  std::shared_ptr<const SparseStorage> plan(const SparseLayerAttributes& attributes) {
    if (attributes.layer.is_static) {
      return std::make_shared<static_sparse::StaticLayer>(attributes, m_machine);
    }
    return plan_sparse_layer(attributes, m_machine, m_plans);
  }

  /// Gives the layer's own weights their types and values. The passes of one listed op share those
  /// weights, so they must agree on the layer.
  void define_own_weights(const Op& op) {
    const std::span<const OwnWeight> weights = op.operation->own_weights();
    const std::span<const ValueId> values = std::span(op.inputs).last(weights.size());
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (m_defined.try_emplace(values[i], &weights[i]).first->second != &weights[i]) {
        throw InputError("its inputs differ in batch or dtype",
                         "give them one batch, and cast the narrower");
      }
      Source& source = m_sources[index(values[i])];
      source.type = m_graph[values[i]].type = weights[i].type;
      source.data = weights[i].values ? TensorData(weights[i].values) : TensorData(0.0);
    }
  }

  Graph& m_graph;
  ir::Builder m_builder;
  std::span<Source> m_sources;
  const Machine& m_machine;
  TrainingPasses m_training = passes_for_training(m_graph);
  SparsePlanCache m_plans;
  std::map<SparseLayerAttributes, std::shared_ptr<const SparseStorage>> m_layers;
  std::map<ValueId, const OwnWeight*> m_defined;
};

}  // namespace

Graph plan_sparse_layers(Graph graph, std::span<Source> sources, const Machine& machine) {
  SparseLayerPlanner planner(graph, sources, machine);
  for (const OpId id : runnable_ops(graph)) {
    blaming(graph[id].origin, "ops." + graph[id].name, [&] { planner.visit(id); });
  }
  return graph;
}

}  // namespace tilesim::compiler
