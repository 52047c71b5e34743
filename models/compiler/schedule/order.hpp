#pragma once

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// Each op alone, or with the rest of its group, in an order that they can run in. Throws an
/// InputError if there is none. It needs no value's type.
std::vector<Unit> runnable_order(const Graph& graph);

/// The same, op by op.
std::vector<OpId> runnable_ops(const Graph& graph);

/// An order by execution phase and pipeline stage. Within those it starts early the high priorities
/// of whole ops, low slices, and high priorities within a slice; then keeps tied pairs close; then
/// has the least sum over tensors of bytes times the ops that they live through. It is a local
/// optimum.
std::vector<Unit> best_order(const Graph& graph);

}  // namespace tilesim::compiler
