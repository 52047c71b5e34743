#pragma once

#include <array>

#include <Eigen/Core>

#include "sim/study/calibration/problem.hpp"

/// How the residuals change with the keys. A key moves on a logarithmic scale, so that a step
/// means the same for a count of cycles as for a bandwidth.
namespace tilesim::study {

/// The value times e^step, within its bounds and rounded to four figures.
Count stepped(Count value, double step, input::Bounds bounds);

/// The values with one key moved a little down, and a little up. Each moves by at least 1, unless a
/// bound stops it.
std::array<KeyValues, 2> probes_of(const FitProblem& problem, const KeyValues& values,
                                   std::size_t key);

/// The values with one key moved far, both ways.
std::vector<KeyValues> leaps_of(const FitProblem& problem, const KeyValues& values,
                                std::size_t key);

/// The Jacobian, with a column for each of `keys`. Cycles are a step function of a key, so each
/// slope is that of a wide secant.
Eigen::MatrixXd slopes_at(const FitProblem& problem, const KeyValues& values,
                          std::span<const std::size_t> keys);

}  // namespace tilesim::study
