#pragma once

#include <functional>

#include "sim/run/build.hpp"
#include "sim/run/run.hpp"

namespace tilesim::run {

/// Changes to a job, each written as for `--set`: KEY=VALUE.
using Assignments = std::vector<std::string>;

/// The result of compiling and allocating a job again with changed settings.
struct FitTrial {
  Assignments assignments;
  std::string description;  ///< "smaller plans", or "4 batch slices".
  bool fits = false;
  Bytes need;  ///< The memory that the fullest tile needs.
  /// The sum of its estimates, unless it does work side by side, which a sum would overstate.
  std::optional<Cycles> estimate{};
};

/// The outcome of a trial, from the allocated build of the changed job.
FitTrial trial_of(Assignments assignments, std::string description, const input::Job& job,
                  const Build& build);

/// How many times as long the trial's job is estimated to take as the run, if both are known.
std::optional<double> slowdown_of(const FitTrial& trial, const Result& overflowing);

/// Looks for settings with which a run that overflows would fit. It tries what the cause of the
/// overflow suggests, likeliest first, and stops at the first that fits or when the trials would
/// cost much more than the run did. `job_with` loads the job with changes.
///
/// Returns the trial that fits, or else the one that came nearest, if any needed less than the run.
std::optional<FitTrial> find_fitting_settings(
    const input::Job& job, const Result& overflowing,
    const std::function<input::Job(const Assignments&)>& job_with);

/// The size of the smallest batch, which no serialisation factor may pass.
Count largest_batch_factor(const compiler::Workload& workload);

/// The part of a tile's need that is the program: its code and its vertices' state.
Bytes program_bytes(const TileUsage& tile);

}  // namespace tilesim::run
