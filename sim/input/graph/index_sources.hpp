#pragma once

#include "models/compiler/workload.hpp"

namespace tilesim::input {

/// The workload's tensor that has a value's elements in the same order, behind any reshapes and
/// casts. None if the value is computed in another way.
std::optional<Count> source_behind(const compiler::Graph& graph, compiler::ValueId value);

/// Sets the `index_range` of each tensor that is used as indices to the size of the smallest axis
/// it indexes, so that random values for it are valid.
void note_index_ranges(compiler::Workload& workload);

}  // namespace tilesim::input
