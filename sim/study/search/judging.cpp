#include "sim/study/search/judging.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/study/machine_figures.hpp"
#include "sim/study/report_paths.hpp"

namespace tilesim::study {
namespace {

std::optional<double> cost_at(const Objective& objective, const PointFigures& figures) {
  const std::optional<double> value = figures.of(objective.formula);
  return value && objective.is_maximized ? std::optional(-*value) : value;
}

std::optional<double> excess_at(const Constraint& constraint, const PointFigures& figures) {
  const std::optional<double> left = figures.of(constraint.left);
  const std::optional<double> right = figures.of(constraint.right);
  return left && right ? std::optional(constraint.excess(*left, *right)) : std::nullopt;
}

ParamValues swept_params(const Study& study, const Point& point) {
  ParamValues params;
  for (const std::string& key : study.keys) {
    const std::optional<long double> number = input::parse_number(point.text_of(key));
    if (number && key.starts_with(params_prefix)) {
      params[key.substr(params_prefix.size())] = static_cast<double>(*number);
    }
  }
  return params;
}

/// The figures that follow from a point's machine, or null if that does not load. The point's row
/// will say why.
report::Json figures_before_running(const Point& point) {
  try {
    report::Json figures = machine_figures(point.load_machine().machine);
    figures["machine"].erase("chips");  // The workload may raise it.
    return figures;
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

std::set<std::string_view> optional_models_in_goal(const Study& study) {
  std::set<std::string> names;
  const auto add_names = [&](const Formula& formula) {
    for (const std::string& name : formula.arithmetic.names()) {
      names.insert(name);
    }
  };
  for (const Formula* formula : study.goal_formulas()) {
    add_names(*formula);
  }
  // A column uses only earlier ones, so one pass from the last finds all.
  std::for_each(study.columns.rbegin(), study.columns.rend(), [&](const Formula& column) {
    if (names.contains(column.name)) {
      add_names(column);
    }
  });
  std::set<std::string_view> models;
  std::ranges::transform(names, std::inserter(models, models.end()), optional_model_of);
  models.erase("");
  return models;
}

Preview preview_point(const Study& study, Count index) {
  const Point point = study.point(index);
  const report::Json known = figures_before_running(point);
  const PointFigures figures(study, point, swept_params(study, point), known);
  Preview preview{.cost = cost_at(study.objective.value(), figures)};
  for (const Constraint& constraint : study.constraints) {
    preview.excess += std::max(excess_at(constraint, figures).value_or(0), 0.0);
  }
  // A figure that the machine does not report will have no value after a run either.
  for (const std::string_view model : optional_models_in_goal(study)) {
    preview.excess += figure_at(known, fmt::format("machine.{}.known", model)) == 0.0 ? 1 : 0;
  }
  return preview;
}

Observation observe_point(const Study& study, const FinishedPoint& finished) {
  const auto& [number, point, outcome, report] = finished;
  const PointFigures figures(study, point, outcome.params, report);
  Observation seen{number, cost_at(study.objective.value(), figures), outcome.status == Status::Ok};
  for (const Constraint& constraint : study.constraints) {
    seen.excesses.push_back(excess_at(constraint, figures));
  }
  return seen;
}

}  // namespace tilesim::study
