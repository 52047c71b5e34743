#pragma once

#include "models/compiler/workload.hpp"
#include "sim/input/graph/names.hpp"

namespace tilesim::input {

/// Makes each updated tensor state, and its last value an output under the tensor's own name. Every
/// value must have its type already.
void declare_updates(compiler::Workload& workload, std::span<const DeclaredUpdate> updates,
                     const Names& names);

}  // namespace tilesim::input
