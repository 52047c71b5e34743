#pragma once

#include "models/compiler/passes/settings.hpp"
#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// Of a run. In training it also limits the micro-batches of all the steps together.
inline constexpr Count most_steps = 1'000'000'000'000;

/// A workload's `run`.
compiler::RunSettings read_run_settings(const Field& run, const Machine& machine);

}  // namespace tilesim::input
