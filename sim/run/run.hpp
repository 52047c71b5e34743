#pragma once

#include "models/compiler/compile.hpp"
#include "sim/input/workloads.hpp"
#include "sim/run/options.hpp"
#include "sim/run/result.hpp"

namespace tilesim::run {

/// A result with every op and transfer, but with no plan, and 0 for every figure.
Result blank_result(const input::Job& job);

/// Plans and estimates, without a simulation. The plans are those that a run would take.
Result plan_job(const input::Job& job);

/// Like `plan_job`, but each op keeps its quickest plan, whether or not the whole then fits.
Result plan_quickest(const input::Job& job);

/// Compiles and simulates a job. One that does not fit is still timed, but its values are not
/// computed.
Result run_job(const input::Job& job, const RunOptions& options = {});

}  // namespace tilesim::run
