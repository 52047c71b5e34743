#pragma once

#include "models/compiler/passes/settings.hpp"
#include "sim/input/settings/field.hpp"

namespace tilesim {

/// A workload's `run`.
RunSettings read_run_settings(const Field& run, const Machine& machine);

}  // namespace tilesim
