#pragma once

#include "models/compiler/passes/train_settings.hpp"
#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// Reads a workload's `train` keys, apart from `loss`, which is resolved with the other names.
compiler::TrainSettings read_train_settings(const Field& train, Count steps);

}  // namespace tilesim::input
