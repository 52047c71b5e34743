#include "sim/study/validation.hpp"

#include <numeric>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/report/page.hpp"

namespace tilesim::study {
namespace {

constexpr std::size_t most_scatter_points = 20'000;

report::Json estimate_json(const std::string& name, std::span<const Prediction> predictions) {
  Prediction sum;
  for (const Prediction& prediction : predictions) {
    sum = {sum.value + prediction.value, sum.truth + prediction.truth};
  }
  report::Json json{
      {"name", name}, {"simulated_cycles", sum.truth}, {"estimated_cycles", sum.value}};
  json.update(errors_json(predictions));
  return json;
}

report::Json groups_json(const auto& groups) {
  report::Json list = report::Json::array();
  for (const auto& [name, group] : groups) {
    report::Json& json = list.emplace_back(estimate_json(name, group.predictions));
    json["phases"] = report::Json::array();
    for (const auto& [phase, predictions] : group.phases) {
      json["phases"].push_back(estimate_json(phase, predictions));
    }
  }
  return list;
}

/// The suffix that keeps the ops of the two cost models in separate groups.
std::string suffix_of(const report::Json& op) {
  const bool is_corrected = op.contains("plan") && op["plan"].value("cost_model", "") ==
                                                       name_of(compiler::CostModel::Corrected);
  return is_corrected ? ", corrected" : "";
}

}  // namespace

void Validation::add_op(Count point, const report::Json& op, const std::string& kind) {
  const report::Json& estimate = op["estimate"];
  const Prediction prediction{estimate["cycles"], op["cycles"]};
  if (prediction.truth == 0) {
    return;
  }
  m_all_ops.push_back(prediction);
  if (m_scatter_points.size() < most_scatter_points) {
    m_scatter_points.push_back({point, op["name"], kind, prediction});
  }
  const std::string name = op.value("family", op["name"]);
  for (Group* group : {&m_by_kind[kind], &m_by_name[name + suffix_of(op)]}) {
    group->predictions.push_back(prediction);
    for (const auto& [phase, cycles] : op["phases"].items()) {
      const Prediction part{estimate["phases"].value(phase, 0.0), cycles};
      if (part.value != 0 || part.truth != 0) {
        group->phases[phase].push_back(part);
      }
    }
  }
}

void Validation::add(const FinishedPoint& finished) {
  const auto& [number, point, outcome, report] = finished;
  ++m_statuses.at(index(outcome.status));
  m_measured.add(finished);
  m_own_estimate.add(finished);
  m_comparisons.add(finished);
  if (outcome.status != Status::Ok) {
    return;
  }
  for (const report::Json& op : report["ops"]) {
    add_op(number, op, op["op"].get<std::string>() + suffix_of(op));
  }
  for (const report::Json& transfer : report["transfers"]) {
    report::Json named = transfer;
    named["name"] = fmt::format("{} {}", transfer["kind"].get<std::string>(),
                                transfer["name"].get<std::string>());
    add_op(number, named, transfer["kind"]);
  }
}

report::Json Validation::document() const {
  report::Json points = report::Json::object();
  for (std::size_t status = 0; status < status_names.size(); ++status) {
    points[std::string(status_names.at(status))] = m_statuses.at(status);
  }
  const bool is_complete = std::reduce(m_statuses.begin(), m_statuses.end()) == m_study.size() &&
                           m_statuses.at(index(Status::Error)) == 0;
  report::Json measured = m_measured.json();
  if (!is_complete && !m_study.tolerances.empty() && !measured.is_null()) {
    measured["passed"] = false;
  }
  return {{"version", validation_version},
          {"study", m_study.file.filename().string()},
          {"points", points},
          {"complete", is_complete},
          {"estimate",
           {{"all", estimate_json("all", m_all_ops)},
            {"kinds", groups_json(m_by_kind)},
            {"ops", groups_json(m_by_name)}}},
          {"own_estimate", m_own_estimate.json()},
          {"measured", measured},
          {"regret", m_comparisons.regret()},
          {"gain", m_comparisons.gain()}};
}

std::string Validation::page() const {
  report::Json data = document();
  data["dots"] = report::Json::array();
  for (const auto& [point, name, kind, prediction] : m_scatter_points) {
    data["dots"].push_back({{"point", point},
                            {"name", name},
                            {"kind", kind},
                            {"x", prediction.truth},
                            {"y", prediction.value}});
  }
  return report::page_of(data, {"errors.js", "plan_terms.js", "validation.js"});
}

}  // namespace tilesim::study
