#pragma once

#include "models/compiler/compile.hpp"
#include "models/hardware/options.hpp"
#include "models/hardware/recorder.hpp"
#include "models/program/memory/allocation.hpp"
#include "sim/input/source_values.hpp"

namespace tilesim {

struct ComputedValues {
  Profile profile;
  /// By output. One that goes to the host has an array for each step and replica, in turn. Any
  /// other has one: replica 0's last.
  std::vector<std::vector<Array>> outputs;
};

/// Simulates with values: fills the tiles and remote memory, serves the streams, and reads back.
ComputedValues simulate_with_values(const Workload& workload, const Machine& machine,
                                    const Compiled& compiled, const SourceValues& sources,
                                    HardwareOptions options);

}  // namespace tilesim
