#pragma once

#include "sim/study/search/observation.hpp"
#include "sim/study/search/surrogate.hpp"

namespace tilesim::study {

/// How much it is worth to run a point: its expected improvement on the best so far, times the
/// chance that it fits and meets the constraints.
class Acquisition {
 public:
  /// The observations are in order of merit. There must be one.
  Acquisition(const SearchSpace& space, std::span<const Observation> observations);

  /// Negative for a point that is known to be no better than the best.
  double worth_of(Count point, std::optional<double> known_cost) const;

  /// Allows for a point that will run in the same round, so that the next is not its twin.
  void expect(Count point);

 private:
  double warped(double cost) const;

  const SearchSpace& m_space;
  bool m_is_logarithmic = false;
  double m_best_cost = 0;
  std::optional<double> m_best;  ///< Warped, and lowered by what this round is expected to find.
  std::optional<Surrogate> m_cost;
  std::vector<Surrogate> m_excesses;  ///< Of fitting and of the constraints, if ever broken.
};

}  // namespace tilesim::study
