#include "models/compile/workload.hpp"

namespace tilesim {

std::vector<Reference> evaluate(const Workload& workload, std::vector<Array> sources) {
  const Graph& graph = workload.graph;
  std::vector<std::unique_ptr<Reference>> values(graph.values.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    values[i] = std::make_unique<Reference>(Reference{std::move(sources[i])});
  }
  std::vector<Count> uses_left = graph.use_counts();
  for (const Unit& unit : workload.order) {
    for (const OpId id : unit) {
      std::vector<const Reference*> inputs;
      for (const ValueId input : graph[id].inputs) {
        inputs.push_back(values[index(input)].get());
      }
      std::vector<Reference> results = workload.operations[index(id)]->evaluate(inputs);
      for (std::size_t i = 0; i < results.size(); ++i) {
        values[index(graph[id].results[i])] = std::make_unique<Reference>(std::move(results[i]));
      }
      for (const ValueId input : graph[id].inputs) {
        if (--uses_left[index(input)] == 0) {
          values[index(input)].reset();
        }
      }
    }
  }
  std::vector<Reference> outputs;
  outputs.reserve(graph.outputs.size());
  for (const ValueId output : graph.outputs) {
    outputs.push_back(std::move(*values[index(output)]));
  }
  return outputs;
}

}  // namespace tilesim
