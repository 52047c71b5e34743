#pragma once

#include "sim/report/json.hpp"
#include "sim/study/study.hpp"

namespace tilesim {

using ParamValues = std::map<std::string, double>;

/// What a name in a column stands for at one point: a param, with or without `params.`; else a path
/// of the report; else a swept key.
std::optional<double> value_named(const std::string& name, const Point& point,
                                  const ParamValues& params, const Json& report);

/// Each may use those before it. One that lacks a value, or is not finite, has none.
std::vector<std::optional<double>> computed_columns(const Study& study, const Point& point,
                                                    ParamValues params, const Json& report);

}  // namespace tilesim
