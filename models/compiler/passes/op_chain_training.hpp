#pragma once

#include <map>

#include "models/compiler/passes/op_chain.hpp"

/// The memory and time that training adds to an `OpChain`. Placement runs before differentiation,
/// so it differentiates a copy of the graph to learn what each op will need.
namespace tilesim::compiler {

/// Adds to an unplaced graph the backward pass that it would have on one chip.
Graph with_backward_pass(Graph graph, const RunSettings& run);

/// The position of each op's item, by the op's name. A backward op has the name of its forward op,
/// and so finds that op's item.
std::map<std::string_view, Count> items_by_name(const OpChain& chain, const Graph& graph);

/// Adds the gradients and the optimiser's state, and the forward values that the backward pass
/// keeps or recomputes.
void add_training_bytes(OpChain& chain, const Graph& graph, const RunSettings& run);

/// For each stage, the number of micro-batches whose forward values it holds: one for each slot of
/// its stash, and the one that its backward ops work on.
std::vector<Count> micro_batches_held(PipelineSchedule schedule, Count stages);

}  // namespace tilesim::compiler
