#pragma once

#include "sim/input/source_values.hpp"
#include "sim/run/result.hpp"

/// `computed` is by output, as `simulate_with_values` gives it.
namespace tilesim::run {

/// Compares each output with the reference, and reports its worst step and replica.
std::vector<OutputCheck> check_outputs(const compiler::Workload& workload,
                                       const input::SourceValues& sources,
                                       std::span<const std::vector<Array>> computed);

/// Refuses a sparse output whose dense form would be too large to dump.
void check_sizes_to_dump(const compiler::Workload& workload);

/// The outputs as `--dump` writes them: unpacked, and of shape [steps, replicas, ...] if they go to
/// the host.
std::vector<NamedArray> outputs_to_dump(const compiler::Workload& workload,
                                        std::vector<std::vector<Array>> computed);

}  // namespace tilesim::run
