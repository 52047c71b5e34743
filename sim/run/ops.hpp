#pragma once

#include "sim/input/workloads.hpp"
#include "sim/run/result.hpp"

namespace tilesim::run {

/// A result in which each of the workload's ops and transfers appears once. The schedule splits ops
/// into slices, parts and helpers, whose plans this joins again. `tasks` are by op of the schedule.
Result joined_plans(const input::Job& job, std::span<const compiler::PlannedTask> tasks);

/// Joins the simulated figures in the same way, into the result's simulation.
void join_simulated(Result& result, const compiler::Schedule& schedule,
                    std::span<const SimulatedOp> tasks);

}  // namespace tilesim::run
