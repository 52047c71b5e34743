#pragma once

#include <span>

#include <boost/graph/adjacency_list.hpp>

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// A vertex for each unit, and an edge to each unit that must wait for it.
using Dependencies = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS>;

/// Throws an InputError that names the ops, if some wait for each other.
Dependencies dependencies_of(const Graph& graph, std::span<const Unit> units);

}  // namespace tilesim::compiler
