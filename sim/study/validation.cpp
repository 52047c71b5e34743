#include "sim/study/validation.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/report/figures.hpp"
#include "sim/report/page.hpp"
#include "sim/study/report_paths.hpp"

namespace tilesim {
namespace {

constexpr int validation_version = 1;
constexpr std::size_t most_dots = 20'000;

Json or_null(std::optional<double> figure) {
  return figure ? Json(*figure) : Json();
}

Json errors_json(std::span<const Trial> trials) {
  const Errors errors = errors_of(trials);
  const auto figure = [&](double value) { return errors.cases > 0 ? Json(value) : Json(); };
  return {{"cases", errors.cases},
          {"mean_error", figure(errors.mean)},
          {"mean_absolute_error", figure(errors.mean_absolute)},
          {"median_absolute_error", figure(errors.median_absolute)},
          {"worst_error", figure(errors.worst)},
          {"rank_correlation", or_null(rank_correlation(trials))}};
}

Json estimate_json(const std::string& name, std::span<const Trial> trials) {
  Trial sum;
  for (const Trial& trial : trials) {
    sum = {sum.value + trial.value, sum.truth + trial.truth};
  }
  Json json{{"name", name}, {"simulated_cycles", sum.truth}, {"estimated_cycles", sum.value}};
  json.update(errors_json(trials));
  return json;
}

Json groups_json(const auto& groups) {
  Json list = Json::array();
  for (const auto& [name, group] : groups) {
    Json& json = list.emplace_back(estimate_json(name, group.trials));
    json["phases"] = Json::array();
    for (const auto& [phase, trials] : group.phases) {
      json["phases"].push_back(estimate_json(phase, trials));
    }
  }
  return list;
}

/// The planner's figure for a path of the report, if it has one.
std::optional<double> estimate_at(const Json& report, const std::string& path) {
  if (path == "cycles" || path == "seconds" || path == "step_cycles") {
    const double cycles =
        *figure_at(report, "estimate.cycles") + *figure_at(report, "estimate.transfer_cycles");
    return path == "cycles"
               ? cycles
               : cycles / *figure_at(report, path == "seconds" ? "machine.clock" : "steps");
  }
  std::optional<double> figure;
  for (std::size_t dot = path.find('.'); !figure && dot != std::string::npos;
       dot = path.find('.', dot + 1)) {
    figure = figure_at(report, path.substr(0, dot) + ".estimate" + path.substr(dot));
  }
  return figure;
}

}  // namespace

void Validation::add_op(Count point, const Json& op, const std::string& kind) {
  const Json& estimate = op["estimate"];
  const Trial trial{estimate["cycles"], op["cycles"]};
  if (trial.truth == 0) {
    return;
  }
  m_all_ops.push_back(trial);
  if (m_dots.size() < most_dots) {
    m_dots.push_back({point, op["name"], kind, trial});
  }
  for (Group* group : {&m_by_kind[kind], &m_by_name[op.value("family", op["name"])]}) {
    group->trials.push_back(trial);
    for (const auto& [phase, cycles] : op["phases"].items()) {
      const Trial part{estimate["phases"].value(phase, 0.0), cycles};
      if (part.value != 0 || part.truth != 0) {
        group->phases[phase].push_back(part);
      }
    }
  }
}

void Validation::add_contests(const Finished& finished) {
  for (const std::string& key : m_study.keys) {
    if (key.ends_with("plan_rank")) {
      const auto rank = static_cast<Count>(parse_number(finished.point.text_of(key)).value_or(0));
      const auto contest = m_contests[key].try_emplace(finished.point.recipe(key), finished.index,
                                                       finished.point.label());
      contest.first->second.cycles[rank] = finished.report["cycles"];
    }
  }
}

void Validation::add(const Finished& finished) {
  const auto& [number, point, outcome, report] = finished;
  ++m_statuses.at(index(outcome.status));
  for (const Measurement& measurement : point.measurements()) {
    m_measured.push_back({number, point.label(), measurement, figure_at(report, measurement.path),
                          report.is_null() ? std::nullopt : estimate_at(report, measurement.path)});
  }
  if (report.is_null()) {
    return;
  }
  for (const Json& op : report["ops"]) {
    add_op(number, op, op["op"]);
  }
  for (const Json& transfer : report["transfers"]) {
    Json named = transfer;
    named["name"] = fmt::format("{} {}", transfer["kind"].get<std::string>(),
                                transfer["name"].get<std::string>());
    add_op(number, named, transfer["kind"]);
  }
  if (outcome.status == Status::Ok) {
    add_contests(finished);
  }
}

std::vector<Trial> Validation::measured_trials(std::optional<double> Measured::* side) const {
  std::vector<Trial> trials;
  for (const Measured& row : m_measured) {
    if (row.*side) {
      trials.push_back({*(row.*side), row.measurement.value});
    }
  }
  return trials;
}

std::optional<std::string> Validation::failure() const {
  if (!m_study.tolerance) {
    return std::nullopt;
  }
  for (const Measured& row : m_measured) {
    if (!row.simulated) {
      return fmt::format(
          "{}: measured.{}: point {} gave no such figure; mend the point, or leave it out",
          row.measurement.origin.text(), row.measurement.path, row.point);
    }
  }
  const double error = errors_of(measured_trials(&Measured::simulated)).mean_absolute;
  if (error <= *m_study.tolerance) {
    return std::nullopt;
  }
  return fmt::format(
      "{}: the simulation's mean absolute error is {:.3g}%, past the tolerance of {:g}%",
      m_study.file.string(), percent * error, percent * *m_study.tolerance);
}

Json Validation::measured_json() const {
  Json json{{"simulation", errors_json(measured_trials(&Measured::simulated))},
            {"estimate", errors_json(measured_trials(&Measured::estimated))},
            {"tolerance", or_null(m_study.tolerance)},
            {"passed", m_study.tolerance ? Json(!failure()) : Json()}};
  for (const Measured& row : m_measured) {
    const auto error_of = [&](std::optional<double> figure) {
      return figure ? Json(Trial{*figure, row.measurement.value}.error()) : Json();
    };
    json["rows"].push_back({{"point", row.point},
                            {"label", row.label},
                            {"path", row.measurement.path},
                            {"measured", row.measurement.value},
                            {"simulated", or_null(row.simulated)},
                            {"estimated", or_null(row.estimated)},
                            {"simulation_error", error_of(row.simulated)},
                            {"estimate_error", error_of(row.estimated)}});
  }
  return m_measured.empty() ? Json() : json;
}

Json Validation::regret_json() const {
  Json list = Json::array();
  for (const auto& [key, contests] : m_contests) {
    std::map<Count, Json> rows;
    std::vector<Trial> trials;
    for (const auto& [rest, contest] : contests) {
      if (contest.cycles.contains(0) && contest.cycles.size() > 1) {
        const auto best =
            std::ranges::min_element(contest.cycles, {}, [](auto& entry) { return entry.second; });
        trials.push_back({contest.cycles.at(0), best->second});
        rows[contest.first_point] = {{"point", contest.first_point},
                                     {"label", contest.label},
                                     {"chosen_cycles", trials.back().value},
                                     {"best_cycles", best->second},
                                     {"best_rank", best->first},
                                     {"regret", trials.back().error()}};
      }
    }
    if (const Errors errors = errors_of(trials); errors.cases > 0) {
      Json& json = list.emplace_back(Json{
          {"key", key}, {"cases", errors.cases}, {"mean", errors.mean}, {"worst", errors.worst}});
      for (const auto& [point, row] : rows) {
        json["rows"].push_back(row);
      }
    }
  }
  return list;
}

Json Validation::document() const {
  Json points = Json::object();
  for (std::size_t status = 0; status < status_names.size(); ++status) {
    points[std::string(status_names.at(status))] = m_statuses.at(status);
  }
  return {{"version", validation_version},
          {"study", m_study.file.filename().string()},
          {"points", points},
          {"estimate",
           {{"all", estimate_json("all", m_all_ops)},
            {"kinds", groups_json(m_by_kind)},
            {"ops", groups_json(m_by_name)}}},
          {"measured", measured_json()},
          {"regret", regret_json()}};
}

std::string Validation::page() const {
  Json data = document();
  data["dots"] = Json::array();
  for (const auto& [point, name, kind, trial] : m_dots) {
    data["dots"].push_back(
        {{"point", point}, {"name", name}, {"kind", kind}, {"x", trial.truth}, {"y", trial.value}});
  }
  return page_of(data, {"validation.js"});
}

}  // namespace tilesim
