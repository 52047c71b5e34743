#pragma once

#include <Eigen/Core>

#include "sim/study/calibration/problem.hpp"

/// How the residuals change with the keys. A key moves on a logarithmic scale, so that a step
/// means the same for a count of cycles as for a bandwidth.
namespace tilesim::study {

/// The logarithmic step with which slopes are measured.
inline constexpr double probe_step = 0.1;

/// The value times e^step, within its bounds and rounded to four figures.
Count stepped(Count value, double step, input::Bounds bounds);

/// Whether a small change of a key, down or up, leaves every residual as it is.
bool is_on_plateau(const FitProblem& problem, const KeyValues& values, std::size_t key);

/// Trials in which one key jumps far up or down. From 0 it jumps to each power of ten.
std::vector<KeyValues> jumps_of(const FitProblem& problem, const KeyValues& values,
                                std::size_t key);

/// The Jacobian, with a column for each of `keys`. Cycles are a step function of a key, so each
/// slope is that of a wide secant.
Eigen::MatrixXd slopes_at(const FitProblem& problem, const KeyValues& values,
                          std::span<const std::size_t> keys);

}  // namespace tilesim::study
