#include "sim/study/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <nlohmann/json.hpp>

namespace tilesim::study {
namespace {

/// The rank of each prediction's `side`, as twice its distance from the middle rank. Ties share
/// their mean rank.
std::vector<double> centred_ranks(std::span<const Prediction> predictions,
                                  double Prediction::* side) {
  std::vector<double> sorted;
  std::ranges::transform(predictions, std::back_inserter(sorted), side);
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const Prediction& prediction : predictions) {
    const auto ties = std::ranges::equal_range(sorted, prediction.*side);
    ranks.push_back(
        static_cast<double>((ties.begin() - sorted.begin()) - (sorted.end() - ties.end())));
  }
  return ranks;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

Errors errors_of(std::span<const Prediction> predictions) {
  std::vector<double> errors;
  for (const Prediction& prediction : predictions) {
    if (prediction.truth != 0) {
      errors.push_back(prediction.error());
    }
  }
  if (errors.empty()) {
    return {};
  }
  std::ranges::stable_sort(errors, {}, [](double error) { return std::abs(error); });
  const std::size_t count = errors.size();
  Errors summary{.cases = std::ssize(errors), .worst = errors.back()};
  for (const double error : errors) {
    summary.mean += error / static_cast<double>(count);
    summary.mean_absolute += std::abs(error) / static_cast<double>(count);
  }
  summary.median_absolute =
      std::midpoint(std::abs(errors[(count - 1) / 2]), std::abs(errors[count / 2]));
  return summary;
}

std::optional<double> rank_correlation(std::span<const Prediction> predictions) {
  const std::vector<double> values = centred_ranks(predictions, &Prediction::value);
  const std::vector<double> truths = centred_ranks(predictions, &Prediction::truth);
  const double spread = std::sqrt(dot(values, values) * dot(truths, truths));
  return spread > 0 ? std::optional(dot(values, truths) / spread) : std::nullopt;
}

report::Json or_null(std::optional<double> figure) {
  return figure ? report::Json(*figure) : report::Json();
}

report::Json errors_json(std::span<const Prediction> predictions) {
  const Errors errors = errors_of(predictions);
  const auto figure = [&](double value) {
    return errors.cases > 0 ? report::Json(value) : report::Json();
  };
  return {{"cases", errors.cases},
          {"mean_error", figure(errors.mean)},
          {"mean_absolute_error", figure(errors.mean_absolute)},
          {"median_absolute_error", figure(errors.median_absolute)},
          {"worst_error", figure(errors.worst)},
          {"rank_correlation", or_null(rank_correlation(predictions))}};
}

}  // namespace tilesim::study
