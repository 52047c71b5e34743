#include "sim/study/columns.hpp"

#include <cmath>

#include "sim/study/report_paths.hpp"

namespace tilesim::study {

std::optional<double> value_named(const std::string& name, const Point& point,
                                  const ParamValues& params, const report::Json& report) {
  constexpr std::string_view prefix = "params.";
  if (const auto param = params.find(name.substr(name.starts_with(prefix) ? prefix.size() : 0));
      param != params.end()) {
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

std::vector<std::optional<double>> computed_columns(const Study& study, const Point& point,
                                                    ParamValues params,
                                                    const report::Json& report) {
  std::vector<std::optional<double>> values;
  for (const Column& column : study.columns) {
    bool is_whole = true;
    const double value = column.formula.evaluate([&](const std::string& name) {
      const std::optional<double> found = value_named(name, point, params, report);
      is_whole = is_whole && found;
      return found.value_or(0);
    });
    values.push_back(is_whole && std::isfinite(value) ? std::optional(value) : std::nullopt);
    if (values.back()) {
      params.try_emplace(column.name, value);
    }
  }
  return values;
}

}  // namespace tilesim::study
