#pragma once

#include "models/hardware/options.hpp"
#include "models/program/streams/deployment.hpp"

namespace tilesim {

class Recorder;

/// Builds the hardware and times programs on it. Nothing of a tensor's size is allocated.
Profile simulate(const Deployment& deployment, const Machine& machine,
                 const HardwareOptions& options = {});

}  // namespace tilesim
