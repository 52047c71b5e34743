#include "sim/study/columns.hpp"

#include <cmath>

#include "sim/study/report_paths.hpp"

namespace tilesim::study {

std::optional<double> value_named(const std::string& name, const Point& point,
                                  const ParamValues& params, const report::Json& report) {
  const std::string bare = name.substr(name.starts_with(params_prefix) ? params_prefix.size() : 0);
  if (const auto param = params.find(bare); param != params.end()) {
    return param->second;
  }
  if (const std::optional<double> figure = figure_at(report, name)) {
    return figure;
  }
  for (const Measurement& measurement : point.measurements()) {
    if (name == std::string(measured_prefix) + measurement.path) {
      return measurement.value;
    }
  }
  const std::optional<long double> swept = input::parse_number(point.text_of(name));
  return swept ? std::optional(static_cast<double>(*swept)) : std::nullopt;
}

PointFigures::PointFigures(const Study& study, const Point& point, ParamValues params,
                           const report::Json& report)
    : m_point(point), m_report(report), m_named(std::move(params)) {
  for (const Formula& column : study.columns) {
    if (const std::optional<double> value = m_columns.emplace_back(of(column))) {
      m_named.try_emplace(column.name, *value);
    }
  }
}

std::optional<double> PointFigures::of(const Formula& formula) const {
  ParamValues operands;
  for (const std::string& name : formula.arithmetic.names()) {
    const std::optional<double> found = value_named(name, m_point, m_named, m_report);
    if (!found) {
      return std::nullopt;
    }
    operands[name] = *found;
  }
  const double value =
      formula.arithmetic.evaluate([&](const std::string& name) { return operands.at(name); });
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace tilesim::study
