#pragma once

#include "models/compiler/workload.hpp"
#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// Finds the weights that the loss depends on. It makes each of them state, and it and the loss
/// outputs under their own names. `name` is where the user named the loss.
void declare_training(compiler::Workload& workload, const Field& name, compiler::ValueId loss);

}  // namespace tilesim::input
