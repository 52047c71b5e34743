#include "sim/study/measured_errors.hpp"

#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/report/figures.hpp"
#include "sim/study/report_paths.hpp"

namespace tilesim::study {
namespace {

/// Whether a point fits, or null if it failed before its memory was known.
report::Json fits_json(Status status) {
  const bool is_known = status == Status::Ok || status == Status::DoesNotFit;
  return is_known ? report::Json(status == Status::Ok) : report::Json();
}

}  // namespace

std::optional<double> estimate_at(const report::Json& report, const std::string& path) {
  if (path == "cycles" || path == "seconds" || path == "step_cycles") {
    const double cycles =
        *figure_at(report, "estimate.cycles") + *figure_at(report, "estimate.transfer_cycles");
    if (path == "cycles") {
      return cycles;
    }
    return cycles / *figure_at(report, path == "seconds" ? "machine.clock" : "steps");
  }
  // The estimate for ops.NAME.FIGURE is at ops.NAME.estimate.FIGURE, and NAME may contain dots.
  std::optional<double> figure;
  for (std::size_t dot = path.find('.'); !figure && dot != std::string::npos;
       dot = path.find('.', dot + 1)) {
    figure = figure_at(report, path.substr(0, dot) + ".estimate" + path.substr(dot));
  }
  return figure;
}

void MeasuredErrors::add(const FinishedPoint& finished) {
  const auto& [number, point, outcome, report] = finished;
  for (const Measurement& measurement : point.measurements()) {
    m_rows.push_back({number, point.label(), measurement, figure_at(report, measurement.path),
                      report.is_null() ? std::nullopt : estimate_at(report, measurement.path),
                      outcome.status});
  }
}

std::vector<Prediction> MeasuredErrors::predictions(std::optional<double> Row::* side,
                                                    const std::string& path) const {
  std::vector<Prediction> predictions;
  for (const Row& row : m_rows) {
    if (row.*side && row.is_counted() && (path.empty() || path == row.measurement.path)) {
      predictions.push_back({*(row.*side), row.measurement.value});
    }
  }
  return predictions;
}

std::optional<std::string> MeasuredErrors::failure(const std::string& path) const {
  const std::vector<Prediction> counted = predictions(&Row::simulated, path);
  for (const Row& row : m_rows) {
    if (!path.empty() && path != row.measurement.path) {
      continue;
    }
    const std::string subject =
        fmt::format("{}: measured.{}: point {}", row.measurement.origin.text(),
                    row.measurement.path, row.point);
    if (!row.simulated) {
      return subject + " gave no such figure; mend the point, or leave it out";
    }
    // The vendor's model can time a case that overflows, but silicon can only have run one that
    // fits.
    if (!row.is_counted() &&
        (counted.empty() || m_study.provenance.origin == MeasuredOn::Silicon)) {
      return subject +
             " does not fit in memory, so it has no time to judge; mend the point, or leave it out";
    }
  }
  const double error = errors_of(counted).mean_absolute;
  const double tolerance = m_study.tolerances.at(path);
  if (error <= tolerance) {
    return std::nullopt;
  }
  return fmt::format(
      "{}: the simulation's mean absolute error{} is {:.3g}%, past the tolerance of {:g}%",
      m_study.file.string(), path.empty() ? "" : " in " + path, report::percent * error,
      report::percent * tolerance);
}

std::optional<std::string> MeasuredErrors::failure() const {
  for (const auto& [path, tolerance] : m_study.tolerances) {
    if (std::optional<std::string> reason = failure(path)) {
      return reason;
    }
  }
  return std::nullopt;
}

report::Json MeasuredErrors::summary(const std::string& path) const {
  const bool is_limited = m_study.tolerances.contains(path);
  return {{"simulation", errors_json(predictions(&Row::simulated, path))},
          {"estimate", errors_json(predictions(&Row::estimated, path))},
          {"tolerance", is_limited ? report::Json(m_study.tolerances.at(path)) : report::Json()}};
}

report::Json MeasuredErrors::json() const {
  if (m_rows.empty()) {
    return {};
  }
  const Provenance& provenance = m_study.provenance;
  report::Json json{{"origin", measured_on_names.at(index(provenance.origin))},
                    {"source", provenance.source},
                    {"fitted", provenance.fitted}};
  json.update(summary(""));
  json["passed"] = m_study.tolerances.empty() ? report::Json() : report::Json(!failure());
  std::set<std::string> paths;
  for (const Row& row : m_rows) {
    const std::string& path = row.measurement.path;
    if (paths.insert(path).second) {
      json["figures"].emplace_back(report::Json{{"path", path}}).update(summary(path));
    }
    const auto error_of = [&](std::optional<double> figure) {
      return figure ? report::Json(Prediction{*figure, row.measurement.value}.error())
                    : report::Json();
    };
    json["rows"].push_back({{"point", row.point},
                            {"label", row.label},
                            {"fits", fits_json(row.status)},
                            {"counted", row.is_counted()},
                            {"path", path},
                            {"measured", row.measurement.value},
                            {"simulated", or_null(row.simulated)},
                            {"estimated", or_null(row.estimated)},
                            {"simulation_error", error_of(row.simulated)},
                            {"estimate_error", error_of(row.estimated)}});
  }
  return json;
}

}  // namespace tilesim::study
