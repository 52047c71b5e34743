#pragma once

#include "models/graph/graph.hpp"

namespace tilesim {

/// The units in an order that they can run in: of those that are ready, the first listed.
std::vector<Unit> order_ops(const Graph& graph);

}  // namespace tilesim
