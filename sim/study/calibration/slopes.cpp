#include "sim/study/calibration/slopes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tilesim::study {
namespace {

/// The offset that is added before taking a key's logarithm: 1 if the key may be 0.
double offset_of(input::Bounds bounds) {
  return bounds.least == 0 ? 1 : 0;
}

double logarithm_of(Count value, input::Bounds bounds) {
  return std::log(static_cast<double>(value) + offset_of(bounds));
}

KeyValues with_value(KeyValues values, std::size_t key, Count value) {
  values[key] = value;
  return values;
}

bool all_finite(const Residuals& residuals) {
  return std::ranges::all_of(residuals, [](double residual) { return std::isfinite(residual); });
}

/// The values with one key moved a little down, and a little up. Each moves by at least 1, unless a
/// bound stops it.
std::array<KeyValues, 2> probes_of(const FitProblem& problem, const KeyValues& values,
                                   std::size_t key) {
  const input::Bounds bounds = problem.bounds[key];
  const Count value = values[key];
  const Count lower = std::min(stepped(value, -probe_step, bounds), value - 1);
  const Count higher = std::max(stepped(value, probe_step, bounds), value + 1);
  return {with_value(values, key, std::max(lower, bounds.least)),
          with_value(values, key, std::min(higher, bounds.most))};
}

/// The powers of ten within a key's bounds. A key that is 0 could be of any scale, from cycles to
/// square nanometres.
std::vector<double> decades_within(input::Bounds bounds) {
  constexpr double ten = 10;
  constexpr double largest = 1e15;
  std::vector<double> decades{ten};
  while (decades.back() < std::min(static_cast<double>(bounds.most), largest)) {
    decades.push_back(ten * decades.back());
  }
  return decades;
}

}  // namespace

Count stepped(Count value, double step, input::Bounds bounds) {
  constexpr double figures = 4;
  constexpr double ten = 10;
  const auto before = static_cast<double>(value);
  const double exact =
      std::clamp((before + offset_of(bounds)) * std::exp(step) - offset_of(bounds),
                 static_cast<double>(bounds.least), static_cast<double>(bounds.most));
  const double digits = std::floor(std::log10(std::max(exact, 1.0))) + 1;
  const double grain = std::pow(ten, std::max(digits - figures, 0.0));
  if (std::abs(exact - before) < grain / 2) {
    return value;
  }
  return std::clamp<Count>(std::llround(std::round(exact / grain) * grain), bounds.least,
                           bounds.most);
}

bool is_on_plateau(const FitProblem& problem, const KeyValues& values, std::size_t key) {
  return std::ranges::any_of(probes_of(problem, values, key), [&](const KeyValues& probe) {
    return probe != values && problem.residuals_at(probe) == problem.residuals_at(values);
  });
}

std::vector<KeyValues> jumps_of(const FitProblem& problem, const KeyValues& values,
                                std::size_t key) {
  const std::vector<double> factors = values[key] == 0 ? decades_within(problem.bounds[key])
                                                       : std::vector{1.0 / 16, 1.0 / 2, 2.0, 16.0};
  std::vector<KeyValues> jumps;
  for (const double factor : factors) {
    jumps.push_back(
        with_value(values, key, stepped(values[key], std::log(factor), problem.bounds[key])));
  }
  return jumps;
}

Eigen::MatrixXd slopes_at(const FitProblem& problem, const KeyValues& values,
                          std::span<const std::size_t> keys) {
  std::vector<KeyValues> trials;
  for (const std::size_t key : keys) {
    std::ranges::copy(probes_of(problem, values, key), std::back_inserter(trials));
  }
  std::vector<Residuals> residuals = problem.residuals_of(trials);
  const Residuals centre = problem.residuals_at(values);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (!all_finite(residuals[i])) {  // The secant is then on the other side alone.
      trials[i] = values;
      residuals[i] = centre;
    }
  }
  Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(std::ssize(centre), std::ssize(keys));
  for (Count column = 0; column < slopes.cols(); ++column) {
    const std::size_t key = keys[column];
    const Count lower = 2 * column;
    const Count higher = lower + 1;
    const double run = logarithm_of(trials[higher][key], problem.bounds[key]) -
                       logarithm_of(trials[lower][key], problem.bounds[key]);
    for (Count row = 0; row < slopes.rows() && run > 0; ++row) {
      slopes(row, column) = (residuals[higher][row] - residuals[lower][row]) / run;
    }
  }
  return slopes;
}

}  // namespace tilesim::study
