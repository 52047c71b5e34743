#pragma once

#include "models/compiler/passes/settings.hpp"
#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// The most steps in a run. In training it also limits the micro-batches of all the steps together.
inline constexpr Count most_steps = 1'000'000'000'000;

/// Reads a workload's `run` keys.
compiler::RunSettings read_run_settings(const Field& run, const Machine& machine);

}  // namespace tilesim::input
