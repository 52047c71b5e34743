#pragma once

#include "models/hardware/decoder.hpp"
#include "sim/run/result.hpp"

/// Finds out whether remote memory runs at its bandwidth, and if not, what holds it back.
namespace tilesim::run {

/// What bounds a run's transfers with remote memory. None if there were none.
std::optional<RemoteLimit> remote_limit_of(const compiler::Compiled& compiled,
                                           const hardware::Decoder& decoder,
                                           const hardware::Profile& profile, const Machine& machine,
                                           Count replicas);

/// Says that more `remote.bandwidth` would not help, if that is so and the transfers matter.
std::vector<std::string> remote_limit_notes(const Simulation& simulation, const Machine& machine);

/// Warns if a plan's estimates take remote memory to be quicker than the gateway's packets allow.
std::vector<std::string> packet_notes(const Result& plan);

}  // namespace tilesim::run
