#pragma once

#include "sim/study/calibration/problem.hpp"

namespace tilesim::study {

/// The values with the least sum of squared residuals that a search from the start finds. A key
/// that changes no residual keeps its value. The start's residuals must be finite.
KeyValues fit_keys(const FitProblem& problem);

}  // namespace tilesim::study
