#pragma once

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// The graph's units in a valid order. A unit is one op, or all the ops of a group. Throws an
/// InputError if there is a cycle. Values need not have their types yet.
std::vector<Unit> runnable_order(const Graph& graph);

/// The same order, as a flat list of ops.
std::vector<OpId> runnable_ops(const Graph& graph);

/// The order in which the units run. It is a local optimum of these aims, most important first:
///
/// Execution phases and pipeline stages run in order. Unsliced ops of high priority run early. Low
/// slices run early. Within a slice, ops of high priority run early. Tied pairs stay close. The sum
/// over all tensors of bytes times lifetime is least.
std::vector<Unit> best_order(const Graph& graph);

}  // namespace tilesim::compiler
