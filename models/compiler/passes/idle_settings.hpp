#pragma once

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/passes/settings.hpp"

namespace tilesim::compiler {

/// The report's notes on settings that differ from their defaults but have no effect on this graph,
/// and on weights that training does not reach. The graph must have its loads, stores and slices
/// already.
std::vector<std::string> idle_settings(const Graph& graph, const RunSettings& run);

}  // namespace tilesim::compiler
