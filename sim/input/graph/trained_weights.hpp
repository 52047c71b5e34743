#pragma once

#include "models/compiler/workload.hpp"
#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// Marks the weights that the loss depends on as trained state, and makes them and the loss outputs
/// of the workload. `name` is where the user named the loss.
void declare_training(compiler::Workload& workload, const Field& name, compiler::ValueId loss);

}  // namespace tilesim::input
