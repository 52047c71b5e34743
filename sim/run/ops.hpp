#pragma once

#include "sim/input/workloads.hpp"
#include "sim/run/result.hpp"

namespace tilesim {

/// The schedule's ops are slices, parts and helpers of the workload's, or else transfers. This
/// joins them, so that each op and each transfer is reported once. `tasks` are by op of the
/// schedule.
Result joined_plans(const Job& job, std::span<const PlannedTask> tasks);

/// The same for what was simulated, into the result's simulation.
void join_simulated(Result& result, const Schedule& schedule, std::span<const SimulatedOp> tasks);

}  // namespace tilesim
