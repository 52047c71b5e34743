#include "models/compiler/workload.hpp"

#include "models/compiler/passes/passes.hpp"
#include "models/compiler/passes/training/training.hpp"

namespace tilesim::compiler {
namespace {

/// Each source and output starts as one portion, which passes may cut.
void add_portions(Graph& graph, std::span<const Source> sources) {
  for (Count i = 0; i < std::ssize(sources); ++i) {
    graph.values[i].portion = {i, whole_box(graph.values[i].type.shape)};
    graph.source_traits.push_back(sources[i].traits);
  }
  for (Count i = 0; i < std::ssize(graph.outputs); ++i) {
    Output& output = graph.outputs[i];
    output.portion = {i, whole_box(graph[output.value].type.shape)};
  }
}

}  // namespace

void run_passes(Workload& workload, const Machine& machine) {
  Machine compute_part = machine;
  compute_part.tiles = workload.run.compute_tiles(machine).size;
  workload.graph = plan_sparse_layers(std::move(workload.graph), workload.sources, compute_part);
  add_portions(workload.graph, workload.sources);
  reschedule(workload, machine);
}

void reschedule(Workload& workload, const Machine& machine) {
  workload.schedule = make_schedule(workload.graph, workload.run, machine);
  if (const std::shared_ptr<const Training>& training = workload.schedule.graph.training) {
    workload.sources.resize(workload.graph.source_traits.size());
    std::ranges::copy(training->sources, std::back_inserter(workload.sources));
  }
}

}  // namespace tilesim::compiler
