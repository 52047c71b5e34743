#include "sim/study/calibration/identifiability.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <Eigen/QR>

#include "sim/study/calibration/slopes.hpp"

namespace tilesim::study {
namespace {

/// A settled key's standard error is at most this share of it.
constexpr double most_uncertainty = 0.25;
/// A key trades off with others if they can reproduce all but this share of its effect. The slopes
/// are too rough to measure a smaller share.
constexpr double least_own_share = 0.02;
/// A partner mimics at least this share of a key's effect.
constexpr double least_partner_share = 0.1;
/// No measurement is trusted to be closer than this, even if the fit is exact.
constexpr double least_noise = 0.001;

double noise_in(const Residuals& residuals, Count keys) {
  const double sum = sum_of_squares(residuals);
  const Count degrees_of_freedom = std::max<Count>(std::ssize(residuals) - keys, 1);
  return std::max(std::sqrt(sum / static_cast<double>(degrees_of_freedom)), least_noise);
}

bool has_no_effect(const FitProblem& problem, const KeyValues& fitted, std::size_t key) {
  std::vector<KeyValues> trials = jumps_of(problem, fitted, key);
  trials.push_back(fitted);
  trials.back()[key] = problem.start[key];
  const Residuals centre = problem.residuals_at(fitted);
  return std::ranges::all_of(problem.residuals_of(trials),
                             [&](const Residuals& residuals) { return residuals == centre; });
}

/// Judges a key by the part of its slopes that no mix of the other keys' slopes gives.
Identifiability from_slopes(const Eigen::MatrixXd& slopes, Count key, double noise) {
  const Eigen::VectorXd effect = slopes.col(key);
  Eigen::MatrixXd others = slopes;
  others.col(key).setZero();
  Eigen::VectorXd mix = Eigen::VectorXd::Zero(slopes.cols());
  if (!others.isZero(0)) {
    mix = others.colPivHouseholderQr().solve(effect);
  }
  const double own_effect = (effect - others * mix).norm();
  const bool is_mimicked = own_effect < least_own_share * effect.norm();
  Identifiability result;
  if (!is_mimicked) {
    result.uncertainty = noise / own_effect;
  }
  if (result.uncertainty && *result.uncertainty <= most_uncertainty) {
    return result;
  }
  if (!is_mimicked && noise / effect.norm() > most_uncertainty) {
    result.finding = Finding::Weak;
    return result;
  }
  result.finding = Finding::TradesOff;
  for (Count other = 0; other < slopes.cols(); ++other) {
    if (std::abs(mix[other]) * others.col(other).norm() >= least_partner_share * effect.norm()) {
      result.partners.push_back(other);
    }
  }
  return result;
}

}  // namespace

std::vector<Identifiability> identifiability_at(const FitProblem& problem,
                                                const KeyValues& fitted) {
  std::vector<std::size_t> keys(fitted.size());
  std::iota(keys.begin(), keys.end(), 0);
  const Eigen::MatrixXd slopes = slopes_at(problem, fitted, keys);
  const double noise = noise_in(problem.residuals_at(fitted), std::ssize(keys));
  std::vector<Identifiability> results;
  for (Count key = 0; key < slopes.cols(); ++key) {
    if (slopes.col(key).isZero(0)) {
      results.push_back(
          {has_no_effect(problem, fitted, key) ? Finding::NoEffect : Finding::Plateau});
    } else if (is_on_plateau(problem, fitted, key)) {
      results.push_back({Finding::Plateau});
    } else {
      results.push_back(from_slopes(slopes, key, noise));
    }
  }
  return results;
}

}  // namespace tilesim::study
