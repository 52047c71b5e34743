#pragma once

#include <functional>

#include "sim/run/run.hpp"

namespace tilesim {

/// For a job that overflows: a batch serialisation factor with which it fits, if one is found.
/// `job_with` loads it with a factor. The factor doubles while that makes the fullest tile smaller,
/// and then the powers of two below the job's own are tried.
std::optional<Count> fitting_factor(const Result& overflowing,
                                    const std::function<Job(Count)>& job_with);

}  // namespace tilesim
