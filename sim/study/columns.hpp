#pragma once

#include "sim/report/json.hpp"
#include "sim/study/study.hpp"

namespace tilesim::study {

using ParamValues = std::map<std::string, double>;

/// The value of a name in a formula, at one point. It is looked up as a param (with or
/// without `params.`), then as a path in the report, then as a swept key.
std::optional<double> value_named(const std::string& name, const Point& point,
                                  const ParamValues& params, const report::Json& report);

/// The values of a study's formulas at one point. Each column may use earlier ones, and other
/// formulas may use all. It refers to the point and the report.
class PointFigures {
 public:
  PointFigures(const Study& study, const Point& point, ParamValues params,
               const report::Json& report);

  /// A formula's value. Empty if an operand is missing or the result is not finite.
  std::optional<double> of(const Formula& formula) const;

  const std::vector<std::optional<double>>& columns() const { return m_columns; }

 private:
  const Point& m_point;
  const report::Json& m_report;
  ParamValues m_named;  ///< The params and the columns.
  std::vector<std::optional<double>> m_columns;
};

}  // namespace tilesim::study
