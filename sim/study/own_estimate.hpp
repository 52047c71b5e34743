#pragma once

#include "sim/study/statistics.hpp"
#include "sim/study/sweep.hpp"

namespace tilesim::study {

/// The errors of a study's `own_estimate`, with a case for each point that fits.
class OwnEstimateErrors {
 public:
  explicit OwnEstimateErrors(const Study& study) : m_study(study) {}

  void add(const FinishedPoint& finished);

  /// The validation's `own_estimate` key, or null if the study has no estimate of its own.
  report::Json json() const;

 private:
  struct Row {
    Count point = 0;
    std::string label;
    Prediction prediction;
  };

  const Study& m_study;
  std::vector<Row> m_rows;
  std::vector<Prediction> m_planners;  ///< The planners' estimates of the same points.
  /// The user's estimates of the points that have `measured.cycles`.
  std::vector<Prediction> m_against_measured;
  Count m_without_value = 0;
};

}  // namespace tilesim::study
