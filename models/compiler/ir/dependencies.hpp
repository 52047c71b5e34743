#pragma once

#include <span>

#include <boost/graph/adjacency_list.hpp>

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// The dependency graph of some units. It has an edge from each unit to those that must wait for
/// it.
using Dependencies = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS>;

/// Builds the dependency graph. If it has a cycle, throws an InputError that names the ops in it.
Dependencies dependencies_of(const Graph& graph, std::span<const Unit> units);

}  // namespace tilesim::compiler
