#pragma once

#include "sim/run/result.hpp"

/// The energy of a run, from the hardware's counters.
namespace tilesim::run {

/// The energy of a whole run. None if the machine has no energy figures.
std::optional<RunEnergy> energy_of_run(const hardware::Profile& profile, const Machine& machine,
                                       Count replicas);

/// Gives each op of the schedule its `joules`: its own events, and its chips' idle power while it
/// runs. Ops that overlap on a chip share that power.
void add_task_energies(std::span<SimulatedOp> tasks, const compiler::Compiled& compiled,
                       const hardware::Profile& profile, const Machine& machine, Count replicas);

/// Warns of a die that is too large to make.
std::vector<std::string> area_notes(const Machine& machine);

/// Warns of power past the rating, and of a clock that the voltage is not meant for.
std::vector<std::string> energy_notes(const RunEnergy& spent, const Machine& machine);

}  // namespace tilesim::run
