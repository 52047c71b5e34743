#pragma once

#include "sim/input/workloads.hpp"
#include "sim/run/result.hpp"

namespace tilesim {

struct RunOptions {
  bool values = false;  ///< Compute the outputs.
  bool check = false;  ///< Also compare them with the reference, and verify the program's dataflow.
};

/// Plans and estimates, without a simulation.
Result plan_job(const Job& job);

/// Compiles and allocates, without a simulation.
MemoryResult memory_of(const Job& job);

/// A job that does not fit is still timed, but its values are not computed.
Result run_job(const Job& job, RunOptions options = {});

}  // namespace tilesim
