#pragma once

#include "models/machine/machine.hpp"
#include "sim/input/settings/field.hpp"

namespace tilesim::input {

/// Refuses figures of `area` or `energy` for a machine that reports none, unless `settings` itself
/// says that they are not known.
void refuse_unused_energy_and_area(const Machine& machine, const Field& settings);

/// Whether `settings` gives a voltage but not its clock, and so means the clock beside it.
bool implies_voltage_clock(const Field& settings);

}  // namespace tilesim::input
