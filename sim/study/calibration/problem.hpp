#pragma once

#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "sim/input/settings/quantity.hpp"

namespace tilesim::study {

/// A value for each fitted key, as a whole number of its base unit.
using KeyValues = std::vector<Count>;

/// For each measurement, the logarithm of the simulated figure over the measured one. It is NaN if
/// the run gave no such figure.
using Residuals = std::vector<double>;

inline double sum_of_squares(const Residuals& residuals) {
  return std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0);
}

/// A least-squares problem in whole numbers.
struct FitProblem {
  KeyValues start;
  std::vector<input::Bounds> bounds;

  /// The residuals of several trials at once, so that they can run side by side. It should cache
  /// its results, since the same trials are often asked for again.
  std::function<std::vector<Residuals>(std::span<const KeyValues>)> residuals_of;

  Residuals residuals_at(const KeyValues& values) const {
    return residuals_of(std::span(&values, 1)).front();
  }
};

}  // namespace tilesim::study
