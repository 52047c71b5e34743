#pragma once

#include "sim/input/source_values.hpp"
#include "sim/run/result.hpp"

/// `computed` is by output, as `simulate_with_values` gives it.
namespace tilesim {

/// Each output against the plain reference, in the step and replica where it does worst.
std::vector<OutputCheck> check_outputs(const Workload& workload, const SourceValues& sources,
                                       std::span<const std::vector<Array>> computed);

/// As the user sees them: unpacked, and for the host of shape [steps, replicas, ...].
std::vector<NamedArray> outputs_to_dump(const Workload& workload,
                                        std::vector<std::vector<Array>> computed);

}  // namespace tilesim
