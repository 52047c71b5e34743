#pragma once

#include "models/compiler/compile.hpp"
#include "sim/input/workloads.hpp"
#include "sim/run/result.hpp"

namespace tilesim {

struct RunOptions {
  bool values = false;  ///< Compute the outputs.
  bool check = false;  ///< Also compare them with the reference, and verify the program's dataflow.
  bool details = false;               ///< Record what happens when.
  std::vector<Count> chosen_tiles{};  ///< With details: the tiles whose every state is recorded.
  OnProgress on_progress{};           ///< When all are done, the simulation begins.
};

/// A result with every op and transfer, but with no plan, and 0 for every figure.
Result blank_result(const Job& job);

/// Plans and estimates, without a simulation.
Result plan_job(const Job& job);

/// Compiles and allocates, without a simulation.
MemoryResult memory_of(const Job& job);

/// Compiles and simulates a job. One that does not fit is still timed, but its values are not
/// computed.
Result run_job(const Job& job, const RunOptions& options = {});

}  // namespace tilesim
