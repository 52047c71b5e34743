#pragma once

#include "models/graph/graph.hpp"

namespace tilesim {

/// Each op alone, or with the rest of its group, in an order that they can run in. Throws an
/// InputError if there is none. It needs no value's type.
std::vector<Unit> runnable_order(const Graph& graph);

/// An order that starts high priorities early, then keeps tied pairs close, then has the least sum
/// over tensors of bytes times the ops that they live through. It is a local optimum.
std::vector<Unit> best_order(const Graph& graph);

}  // namespace tilesim
