#pragma once

#include "sim/study/measured_errors.hpp"
#include "sim/study/own_estimate.hpp"
#include "sim/study/plan_comparisons.hpp"

namespace tilesim::study {

inline constexpr int validation_version = 1;

/// Gathers a study's points into the errors of the estimate against the simulation, of both against
/// the measurements, and the planner's regret and gain. docs/studies.md defines the figures.
class Validation {
 public:
  explicit Validation(const Study& study)
      : m_study(study), m_measured(study), m_own_estimate(study), m_comparisons(study) {}

  void add(const FinishedPoint& finished);

  std::optional<std::string> failure() const { return m_measured.failure(); }

  report::Json document() const;
  std::string page() const;

 private:
  /// The estimates of a group of ops against their simulation, in all and by phase.
  struct Group {
    std::vector<Prediction> predictions;
    std::map<std::string, std::vector<Prediction>> phases;
  };

  struct ScatterPoint {
    Count point = 0;
    std::string name;
    std::string kind;
    Prediction prediction;
  };

  void add_op(Count point, const report::Json& op, const std::string& kind);

  const Study& m_study;
  std::array<Count, status_names.size()> m_statuses{};
  std::vector<Prediction> m_all_ops;
  std::map<std::string, Group> m_by_kind;
  std::map<std::string, Group> m_by_name;
  std::vector<ScatterPoint> m_scatter_points;
  MeasuredErrors m_measured;
  OwnEstimateErrors m_own_estimate;
  PlanComparisons m_comparisons;
};

}  // namespace tilesim::study
