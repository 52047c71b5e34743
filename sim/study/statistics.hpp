#pragma once

#include <optional>
#include <span>

#include "sim/report/json.hpp"

namespace tilesim::study {

/// A predicted value, and the true value against which it is judged.
struct Prediction {
  double value = 0;
  double truth = 0;

  /// The signed relative error.
  double error() const { return value / truth - 1; }
};

/// Statistics of the relative errors, over the pairs whose true value is not 0.
struct Errors {
  Count cases = 0;
  double mean = 0;
  double mean_absolute = 0;
  double median_absolute = 0;
  double worst = 0;
};

Errors errors_of(std::span<const Prediction> predictions);

/// Spearman's rank correlation, with ties at their mean rank. Empty if either side never varies.
std::optional<double> rank_correlation(std::span<const Prediction> predictions);

/// The errors and the rank correlation, as JSON. An undefined figure is null.
report::Json errors_json(std::span<const Prediction> predictions);
report::Json or_null(std::optional<double> figure);

}  // namespace tilesim::study
