#pragma once

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/passes/settings.hpp"

namespace tilesim::compiler {

/// Warns of each setting that differs from its default but has no effect on this graph.
/// The graph has its loads, stores and slices already.
std::vector<std::string> idle_settings(const Graph& graph, const RunSettings& run);

}  // namespace tilesim::compiler
