#include "sim/study/own_estimate.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/study/measured_errors.hpp"

namespace tilesim::study {
namespace {

/// A point's label, or else the values that it sets.
std::string caption_of(const Study& study, const Point& point) {
  std::vector<std::string> values;
  for (const std::string& key : study.keys) {
    if (affects_run(key) && !point.text_of(key).empty()) {
      values.push_back(point.text_of(key));
    }
  }
  return point.label().empty() ? fmt::to_string(fmt::join(values, ", ")) : point.label();
}

}  // namespace

void OwnEstimateErrors::add(const FinishedPoint& finished) {
  const auto& [number, point, outcome, report] = finished;
  if (!m_study.own_estimate || outcome.status != Status::Ok || report["cycles"] == 0) {
    return;
  }
  const std::optional<double> estimate =
      PointFigures(m_study, point, outcome.params, report).of(*m_study.own_estimate);
  if (!estimate) {
    ++m_without_value;
    return;
  }
  const double simulated = report["cycles"];
  m_rows.push_back({number, caption_of(m_study, point), {*estimate, simulated}});
  m_planners.push_back({estimate_at(report, "cycles").value(), simulated});
  for (const Measurement& measurement : point.measurements()) {
    if (measurement.path == "cycles") {
      m_against_measured.push_back({*estimate, measurement.value});
    }
  }
}

report::Json OwnEstimateErrors::json() const {
  if (!m_study.own_estimate) {
    return {};
  }
  std::vector<Prediction> predictions;
  report::Json rows = report::Json::array();
  for (const auto& [point, label, prediction] : m_rows) {
    predictions.push_back(prediction);
    rows.push_back({{"point", point},
                    {"label", label},
                    {"simulated", prediction.truth},
                    {"estimated", prediction.value},
                    {"error", prediction.error()}});
  }
  report::Json json{{"formula", m_study.own_estimate->text}};
  json.update(errors_json(predictions));
  json["points_without_value"] = m_without_value;
  json["planners"] = errors_json(m_planners);
  json["against_measured"] =
      m_against_measured.empty() ? report::Json() : errors_json(m_against_measured);
  json["rows"] = rows;
  return json;
}

}  // namespace tilesim::study
