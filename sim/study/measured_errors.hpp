#pragma once

#include "sim/study/statistics.hpp"
#include "sim/study/sweep.hpp"

namespace tilesim::study {

/// The planner's figure for a path of the report, if it has one.
std::optional<double> estimate_at(const report::Json& report, const std::string& path);

/// The errors of the simulation and of the estimate against a study's measurements.
class MeasuredErrors {
 public:
  explicit MeasuredErrors(const Study& study) : m_study(study) {}

  void add(const FinishedPoint& finished);

  /// Why the simulation misses one of the study's tolerances, if it does.
  std::optional<std::string> failure() const;

  /// The validation's `measured` key, or null if nothing was measured.
  report::Json json() const;

 private:
  struct Row {
    Count point = 0;
    std::string label;
    Measurement measurement;
    std::optional<double> simulated;
    std::optional<double> estimated;
    Status status{};

    /// Whether the row counts in the statistics.
    bool is_counted() const { return simulated && is_comparable(status, measurement.path); }
  };

  // In these three, an empty path stands for all the measured paths.
  std::vector<Prediction> predictions(std::optional<double> Row::* side,
                                      const std::string& path) const;
  std::optional<std::string> failure(const std::string& path) const;
  report::Json summary(const std::string& path) const;

  const Study& m_study;
  std::vector<Row> m_rows;
};

}  // namespace tilesim::study
