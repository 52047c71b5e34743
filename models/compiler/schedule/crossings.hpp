#pragma once

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// A copy makes two chips wait for each other, so chips work side by side only if the copies come
/// in rounds. By op: 2n - 1 for a copy that ends a path of n, and 2n for the work that follows
/// those. A chip sends first what it can, and then does the rest of its work. Slices and pipeline
/// stages have orders of their own, so with those it is all 0.
std::vector<Count> crossing_rounds(const Graph& graph);

}  // namespace tilesim::compiler
