#include "sim/study/plan_comparisons.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "sim/study/statistics.hpp"

namespace tilesim::study {
namespace {

constexpr std::string_view rank_key = "plan_rank";
constexpr std::string_view model_key = "cost_model";

Count plan_number_of(const Point& point, const std::string& key) {
  if (key.ends_with(model_key)) {
    return point.text_of(key) == name_of(compiler::CostModel::Corrected) ? 1 : 0;
  }
  return static_cast<Count>(input::parse_number(point.text_of(key)).value_or(0));
}

}  // namespace

void PlanComparisons::add(const FinishedPoint& finished) {
  for (const std::string& key : m_study.keys) {
    if (finished.outcome.status == Status::Ok &&
        (key.ends_with(rank_key) || key.ends_with(model_key))) {
      const auto comparison = m_comparisons[key].try_emplace(
          finished.point.settings_text(key), finished.index, finished.point.label());
      comparison.first->second.cycles[plan_number_of(finished.point, key)] =
          finished.report["cycles"];
    }
  }
}

std::vector<PlanComparisons::PlanComparison> PlanComparisons::complete_comparisons(
    const std::string& key) const {
  std::vector<PlanComparison> comparisons;
  for (const auto& [rest, comparison] : m_comparisons.at(key)) {
    if (comparison.cycles.contains(0) && comparison.cycles.size() > 1 &&
        comparison.cycles.at(0) > 0) {
      comparisons.push_back(comparison);
    }
  }
  std::ranges::sort(comparisons, {}, &PlanComparison::first_point);
  return comparisons;
}

report::Json PlanComparisons::regret() const {
  report::Json list = report::Json::array();
  for (const auto& [key, all] : m_comparisons) {
    if (!key.ends_with(rank_key)) {
      continue;
    }
    report::Json rows;
    std::vector<Prediction> predictions;
    for (const PlanComparison& comparison : complete_comparisons(key)) {
      const auto best =
          std::ranges::min_element(comparison.cycles, {}, [](auto& entry) { return entry.second; });
      predictions.push_back({comparison.cycles.at(0), best->second});
      rows.push_back({{"point", comparison.first_point},
                      {"label", comparison.label},
                      {"chosen_cycles", predictions.back().value},
                      {"best_cycles", best->second},
                      {"best_rank", best->first},
                      {"regret", predictions.back().error()}});
    }
    if (const Errors errors = errors_of(predictions); errors.cases > 0) {
      list.push_back({{"key", key},
                      {"cases", errors.cases},
                      {"mean", errors.mean},
                      {"worst", errors.worst},
                      {"rows", rows}});
    }
  }
  return list;
}

report::Json PlanComparisons::gain() const {
  report::Json list = report::Json::array();
  for (const auto& [key, all] : m_comparisons) {
    if (!key.ends_with(model_key)) {
      continue;
    }
    report::Json rows;
    std::vector<double> gains;
    double logarithms = 0;
    for (const PlanComparison& comparison : complete_comparisons(key)) {
      gains.push_back(comparison.cycles.at(0) / comparison.cycles.at(1));
      logarithms += std::log(gains.back());
      rows.push_back({{"point", comparison.first_point},
                      {"label", comparison.label},
                      {"vendor_cycles", comparison.cycles.at(0)},
                      {"corrected_cycles", comparison.cycles.at(1)},
                      {"gain", gains.back()}});
    }
    if (!gains.empty()) {
      list.push_back({{"key", key},
                      {"cases", gains.size()},
                      {"mean", std::exp(logarithms / static_cast<double>(gains.size()))},
                      {"least", std::ranges::min(gains)},
                      {"most", std::ranges::max(gains)},
                      {"rows", rows}});
    }
  }
  return list;
}

}  // namespace tilesim::study
