#include "sim/study/search/surrogate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tilesim::study {
namespace {

constexpr double usual_roughness = 0.003;

/// The priors' standard deviations.
constexpr double sharpness_spread = 1;
constexpr double additivity_spread = 1.5;
constexpr double roughness_spread = 2;

/// A floor on the variance, for when all the samples are equal.
constexpr double least_variance = 1e-12;

double squared(double value) {
  return value * value;
}

}  // namespace

double Forecast::chance_below(double limit) const {
  return std::erfc((mean - limit) / (deviation * std::numbers::sqrt2)) / 2;
}

double Forecast::expected_improvement(double best) const {
  const double gain = best - mean;
  const double density = std::exp(-squared(gain / deviation) / 2) / std::sqrt(2 * std::numbers::pi);
  return std::max(0.0, gain * chance_below(best) + deviation * density);
}

Surrogate::Surrogate(const SearchSpace& space, std::vector<Sample> samples)
    : m_space(space), m_samples(std::move(samples)) {
  for (const Sample& sample : m_samples) {
    m_mean += sample.value / static_cast<double>(m_samples.size());
  }
  fit_hyperparameters();
}

double Surrogate::correlation(const SearchSpace::Place& a, const SearchSpace::Place& b) const {
  double sum = 0;
  double product = 1;
  for (std::size_t feature = 0; feature < a.size(); ++feature) {
    const double distance = m_sharpness[feature] * m_space.gap(feature, a[feature], b[feature]);
    const double likeness = 1 / (1 + distance * distance);
    sum += likeness;
    product *= likeness;
  }
  const double mean = a.empty() ? 1 : sum / static_cast<double>(a.size());
  return std::lerp(product, mean, m_additive_share);
}

double Surrogate::adopt(const Hyperparameters& hyper) {
  double penalty =
      squared(hyper.additivity / additivity_spread) + squared(hyper.roughness / roughness_spread);
  m_sharpness.clear();
  for (const double sharpness : hyper.sharpness) {
    m_sharpness.push_back(std::exp(sharpness));
    penalty += squared(sharpness / sharpness_spread);
  }
  m_additive_share = 1 / (1 + std::exp(-hyper.additivity));
  m_roughness = usual_roughness * std::exp(hyper.roughness);
  m_variance = std::max(condition(), least_variance);
  const auto count = static_cast<double>(m_samples.size());
  const double log_determinant = 2 * m_factors.matrixLLT().diagonal().array().log().sum();
  return -(count * std::log(m_variance) + log_determinant + penalty) / 2;
}

double Surrogate::condition() {
  const Count count = std::ssize(m_samples);
  Eigen::MatrixXd correlations = Eigen::MatrixXd::Identity(count, count) * (1 + m_roughness);
  Eigen::VectorXd values(count);
  for (Count row = 0; row < count; ++row) {
    values[row] = m_samples[row].value - m_mean;
    for (Count column = 0; column < row; ++column) {  // Only the lower half is read.
      correlations(row, column) = correlation(m_samples[row].place, m_samples[column].place);
    }
  }
  m_factors.compute(correlations);
  m_weights = m_factors.solve(values);
  return values.dot(m_weights) / static_cast<double>(count);
}

void Surrogate::assume_forecast(const SearchSpace::Place& place) {
  m_samples.push_back({place, forecast(place).mean});
  condition();
}

/// Coordinate ascent on the log posterior, in shrinking steps.
void Surrogate::fit_hyperparameters() {
  Hyperparameters hyper{std::vector<double>(m_space.feature_count())};
  std::vector<double*> parameters{&hyper.roughness, &hyper.additivity};
  for (double& sharpness : hyper.sharpness) {
    parameters.push_back(&sharpness);
  }
  double best = adopt(hyper);
  for (const double step : {1.5, 1.0, 0.5}) {
    for (double* parameter : parameters) {
      const double before = *parameter;
      double kept = before;
      for (const double tried : {before - step, before + step}) {
        *parameter = tried;
        if (const double posterior = adopt(hyper); posterior > best) {
          best = posterior;
          kept = tried;
          break;
        }
      }
      *parameter = kept;
    }
  }
  adopt(hyper);
}

Forecast Surrogate::forecast(const SearchSpace::Place& place) const {
  Eigen::VectorXd likeness(m_weights.size());
  for (Count i = 0; i < likeness.size(); ++i) {
    likeness[i] = correlation(place, m_samples[i].place);
  }
  const double explained = m_factors.matrixL().solve(likeness).squaredNorm();
  return {m_mean + likeness.dot(m_weights),
          std::sqrt(m_variance * (std::max(1 - explained, 0.0) + m_roughness))};
}

}  // namespace tilesim::study
