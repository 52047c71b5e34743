#pragma once

#include <functional>

#include "sim/run/run.hpp"

namespace tilesim {

/// For a job that overflows: a batch serialisation factor with which it fits, if one is found.
/// `job_with` loads it with a factor. The powers of two below the job's own are tried, and then the
/// factor doubles while that makes the fullest tile smaller.
std::optional<Count> fitting_factor(const Result& overflowing,
                                    const std::function<Job(Count)>& job_with);

}  // namespace tilesim
