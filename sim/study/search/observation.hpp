#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "models/core/count.hpp"

namespace tilesim::study {

/// What is known of a point before it runs.
struct Preview {
  double excess = 0;  ///< The summed violation of the constraints that it is known to break.
  std::optional<double> cost{};  ///< Its cost, if the objective needs no simulation.

  bool is_allowed() const { return excess == 0; }
};

/// What a search learns from running a point.
struct Observation {
  Count point = 0;
  std::optional<double> cost{};  ///< The objective, negated if it is maximized.
  bool fits = false;
  /// The violation of each constraint. Empty where a side has no value.
  std::vector<std::optional<double>> excesses{};

  bool is_feasible() const {
    const auto is_met = [](std::optional<double> excess) { return excess && *excess <= 0; };
    return fits && cost && std::ranges::all_of(excesses, is_met);
  }
};

}  // namespace tilesim::study
