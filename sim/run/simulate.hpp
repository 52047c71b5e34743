#pragma once

#include "models/hardware/options.hpp"
#include "models/program/streams/deployment.hpp"

namespace tilesim::run {

/// Builds the hardware and times programs on it. Nothing of a tensor's size is allocated.
hardware::Profile simulate(const Deployment& deployment, const Machine& machine,
                           const hardware::HardwareOptions& options = {});

}  // namespace tilesim::run
