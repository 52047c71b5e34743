#pragma once

#include <Eigen/Cholesky>

#include "sim/study/search/space.hpp"

namespace tilesim::study {

/// A normal distribution, for a figure at a point that has not run.
struct Forecast {
  double mean = 0;
  double deviation = 0;

  double chance_below(double limit) const;
  /// The mean of max(0, best - figure).
  double expected_improvement(double best) const;
};

/// A Gaussian process, which forecasts a figure from its values at other points. It chooses the
/// points that a search runs, and gives no reported figure.
///
/// Its covariance is part sum and part product of one Cauchy kernel for each feature. The sum
/// carries what one key does to all values of the others, and the product holds their interplay.
class Surrogate {
 public:
  struct Sample {
    SearchSpace::Place place;
    double value = 0;
  };

  /// Fits the hyperparameters to the samples, by their posterior. There must be at least one
  /// sample.
  Surrogate(const SearchSpace& space, std::vector<Sample> samples);

  Forecast forecast(const SearchSpace::Place& place) const;

  /// Takes its own forecast at a place as a sample, which leaves less to learn near that place.
  void assume_forecast(const SearchSpace::Place& place);

 private:
  /// The kernel's hyperparameters. All are logarithms, and 0 is the prior's mean.
  struct Hyperparameters {
    std::vector<double> sharpness;  ///< For each feature, the inverse of its length scale.
    double additivity = 0;          ///< The odds of the sum against the product.
    /// The nugget: variance that no neighbour explains, as when the plan changes.
    double roughness = 0;
  };

  double correlation(const SearchSpace::Place& a, const SearchSpace::Place& b) const;

  /// Conditions the process with these hyperparameters, and returns their log posterior.
  double adopt(const Hyperparameters& hyper);
  void fit_hyperparameters();
  /// Solves for the weights, and returns the samples' variance under the present hyperparameters.
  double condition();

  const SearchSpace& m_space;
  std::vector<Sample> m_samples;
  std::vector<double> m_sharpness;
  double m_additive_share = 0;
  double m_roughness = 0;
  double m_mean = 0;
  double m_variance = 0;
  Eigen::LLT<Eigen::MatrixXd> m_factors;
  Eigen::VectorXd m_weights;
};

}  // namespace tilesim::study
