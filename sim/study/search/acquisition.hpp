#pragma once

#include "sim/study/search/observation.hpp"
#include "sim/study/search/surrogate.hpp"

namespace tilesim::study {

/// The acquisition function of the Bayesian optimisation. A point's score is its expected
/// improvement on the best so far, times the chance that it fits and meets the constraints.
class Acquisition {
 public:
  /// The observations must be sorted with the best first, and there must be at least one.
  Acquisition(const SearchSpace& space, std::span<const Observation> observations);

  /// A point's score. It is negative if the point is known to be no better than the best.
  double score_of(Count point, std::optional<double> known_cost) const;

  /// Assumes the forecast for a point that will run in this round, so that the next choice is not a
  /// near copy of it.
  void expect(Count point);

 private:
  double warped(double cost) const;

  const SearchSpace& m_space;
  bool m_is_logarithmic = false;
  double m_best_cost = 0;
  /// The best warped cost, including the forecasts of this round's points.
  std::optional<double> m_best;
  std::optional<Surrogate> m_cost;
  /// A surrogate for fitting in memory and for each constraint, if it was ever violated.
  std::vector<Surrogate> m_excesses;
};

}  // namespace tilesim::study
