#pragma once

#include "sim/report/json.hpp"
#include "sim/study/study.hpp"

namespace tilesim::study {

using ParamValues = std::map<std::string, double>;

/// The value of a name in a column's formula, at one point. It is looked up as a param (with or
/// without `params.`), then as a path in the report, then as a swept key.
std::optional<double> value_named(const std::string& name, const Point& point,
                                  const ParamValues& params, const report::Json& report);

/// Evaluates the study's columns, each of which may use earlier ones. A column is empty if an
/// operand is missing or its result is not finite.
std::vector<std::optional<double>> computed_columns(const Study& study, const Point& point,
                                                    ParamValues params, const report::Json& report);

}  // namespace tilesim::study
