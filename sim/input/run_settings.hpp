#pragma once

#include "models/compiler/passes/settings.hpp"
#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// A workload's `run`.
compiler::RunSettings read_run_settings(const Field& run, const Machine& machine);

}  // namespace tilesim::input
