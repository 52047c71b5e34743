#pragma once

#include "models/compiler/compile.hpp"
#include "models/hardware/options.hpp"
#include "models/hardware/recorder.hpp"
#include "models/program/memory/allocation.hpp"
#include "sim/input/source_values.hpp"

namespace tilesim::run {

struct ComputedValues {
  hardware::Profile profile;
  /// The arrays of each output. An output to the host has one for each step and replica, in turn.
  /// Any other output has only replica 0's last value.
  std::vector<std::vector<Array>> outputs;
};

/// Simulates with values: fills the tiles and remote memory, serves the streams, and reads back.
ComputedValues simulate_with_values(const compiler::Workload& workload, const Machine& machine,
                                    const compiler::Compiled& compiled,
                                    const input::SourceValues& sources,
                                    hardware::HardwareOptions options);

}  // namespace tilesim::run
