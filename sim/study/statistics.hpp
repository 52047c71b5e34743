#pragma once

#include <optional>
#include <span>

#include "sim/report/json.hpp"

namespace tilesim {

/// A figure, and the one that it is judged by.
struct Trial {
  double value = 0;
  double truth = 0;

  /// Signed, as a share of the truth.
  double error() const { return value / truth - 1; }
};

/// Of the trials whose truth is not 0.
struct Errors {
  Count cases = 0;
  double mean = 0;
  double mean_absolute = 0;
  double median_absolute = 0;
  double worst = 0;
};

Errors errors_of(std::span<const Trial> trials);

/// Spearman's, with ties at their mean rank. None if either side never varies.
std::optional<double> rank_correlation(std::span<const Trial> trials);

/// Both of those. A figure that there is none of is null.
Json errors_json(std::span<const Trial> trials);
Json or_null(std::optional<double> figure);

}  // namespace tilesim
