#pragma once

#include <vector>

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// Whether two ops could be the same op in different slices, judged without their neighbours.
bool are_alike(const Graph& graph, const Op& a, const Op& b);

/// The number of ops and shared inputs that match in the neighbourhoods of two sliced ops, up to
/// `depth` steps away. `readers` is the result of `Graph::readers`.
Count isomorphism_score(const Graph& graph, const std::vector<std::vector<OpId>>& readers, OpId a,
                        OpId b, Count depth);

}  // namespace tilesim::compiler
