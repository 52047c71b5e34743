#pragma once

#include "sim/study/sweep.hpp"

namespace tilesim::study {

/// Measures how good the planner's choices are. It compares the runs of points that fit and that
/// differ only in one `plan_rank` or one `cost_model`.
class PlanComparisons {
 public:
  explicit PlanComparisons(const Study& study) : m_study(study) {}

  void add(const FinishedPoint& finished);

  /// How much slower the planner's choice runs than the best rank.
  report::Json regret() const;
  /// How many times faster the corrected model's plan runs than the vendor's.
  report::Json gain() const;

 private:
  struct PlanComparison {
    Count first_point = 0;
    std::string label;
    /// The cycles of each rank or CostModel. Key 0 is the default.
    std::map<Count, double> cycles{};
  };

  /// The comparisons over `key` that have both the default and another value, in point order.
  std::vector<PlanComparison> complete_comparisons(const std::string& key) const;

  const Study& m_study;
  /// The comparisons, by the key that varies and then by the point's other settings.
  std::map<std::string, std::map<std::string, PlanComparison>> m_comparisons;
};

}  // namespace tilesim::study
