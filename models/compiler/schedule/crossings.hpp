#pragma once

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// Assigns each op a round, by which the scheduler orders work on several chips.
///
/// A copy between chips makes both wait, so chips work in parallel only if such copies are grouped
/// into rounds. The n-th copy on a path gets round 2n - 1, and the work after it round 2n. A chip
/// first does the work that it must send, and the rest afterwards.
///
/// Slices and pipeline stages have orders of their own, so in a graph with either, all rounds are
/// 0.
std::vector<Count> crossing_rounds(const Graph& graph);

}  // namespace tilesim::compiler
