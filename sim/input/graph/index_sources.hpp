#pragma once

#include "models/compiler/workload.hpp"

namespace tilesim::input {

/// The workload's tensor that has a value's elements in the same order, behind any reshapes and
/// casts. None if the value is computed in another way.
std::optional<Count> source_behind(const compiler::Graph& graph, compiler::ValueId value);

/// Gives each tensor whose elements serve as indices the size of the smallest axis that they point
/// into, so that random ones are valid.
void note_index_ranges(compiler::Workload& workload);

}  // namespace tilesim::input
