#pragma once

#include <map>

#include "models/compiler/passes/op_chain.hpp"

/// What training adds to an `OpChain`. Placement comes before the gradients, so it differentiates a
/// copy of the graph to learn what each op will need.
namespace tilesim::compiler {

/// A graph that is not yet placed, with the backward pass that it would have on one chip.
Graph with_backward_pass(Graph graph, const RunSettings& run);

/// By an op's name: the position of its item. A backward op has the name of the op that it serves.
std::map<std::string_view, Count> items_by_name(const OpChain& chain, const Graph& graph);

/// Adds the gradients and the optimiser's state, and the forward values that the backward pass
/// keeps or recomputes.
void add_training_bytes(OpChain& chain, const Graph& graph, const RunSettings& run);

/// By stage: how many micro-batches' kept values it holds. Those are its stash's slots, and the one
/// that the backward ops work on.
std::vector<Count> micro_batches_held(PipelineSchedule schedule, Count stages);

}  // namespace tilesim::compiler
