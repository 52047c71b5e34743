#pragma once

#include "models/compiler/planners/planner.hpp"

namespace tilesim::compiler {

using NeighbourTable = std::map<SharedOperation, Neighbours>;

/// Finds what feeds each product and convolution, and what reads its result. It looks through views
/// and the ops that keep a layout. Ops that share an operation share a plan, so they are taken
/// together. A trained op's neighbours include its gradients, which run `accumulation` times for
/// each update.
NeighbourTable find_neighbours(const Graph& graph, Count accumulation = 1);

}  // namespace tilesim::compiler
