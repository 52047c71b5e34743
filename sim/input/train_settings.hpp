#pragma once

#include "models/compiler/passes/train_settings.hpp"
#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// A workload's `train`, but for the loss, which is a name.
compiler::TrainSettings read_train_settings(const Field& train, Count steps);

}  // namespace tilesim::input
