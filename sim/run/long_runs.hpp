#pragma once

#include <functional>

#include "sim/run/result.hpp"

namespace tilesim::run {

/// Returns the result of `work`, which plans or runs a job with these settings. A report sums its
/// counts over all the steps. So if a count overflows 64 bits in a run of several steps, the error
/// names `run.steps`, which the arithmetic that raised it knows nothing of.
Result blaming_steps(const compiler::RunSettings& run, const std::function<Result()>& work);

}  // namespace tilesim::run
