#pragma once

#include "models/machine/machine.hpp"
#include "sim/input/machine/keys.hpp"
#include "sim/report/json.hpp"

namespace tilesim::study {

/// The parts of a report that follow from the machine alone: `machine` and any `area`.
report::Json machine_figures(const Machine& machine);

/// The machine key that a study writes as `machine.PATH`, or null.
const input::MachineKey* machine_key_named(std::string_view key);

std::string study_key_of(const input::MachineKey& key);

}  // namespace tilesim::study
