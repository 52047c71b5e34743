#include "sim/study/search/standings.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "sim/study/search/judging.hpp"

namespace tilesim::study {
namespace {

constexpr auto ending_names =
    std::to_array<std::string_view>({"budget_spent", "no_point_left", "interrupted"});

/// A whole number is written as one.
report::Json number_json(double number) {
  constexpr double largest_exact = 0x1p53;
  const bool is_whole = number == std::round(number) && std::abs(number) <= largest_exact;
  return is_whole ? report::Json(static_cast<Count>(number)) : report::Json(number);
}

/// A number or a truth value as such, and any other value as `--set` takes it.
report::Json setting_json(const std::string& text) {
  if (const std::optional<long double> number = input::parse_number(text);
      number && std::isfinite(*number)) {
    return number_json(static_cast<double>(*number));
  }
  return text == "true" || text == "false" ? report::Json(text == "true") : report::Json(text);
}

}  // namespace

Standings::Standings(const Study& study) : m_study(study) {
  for (const Constraint& constraint : study.constraints) {
    const bool is_new = std::ranges::none_of(m_traded, [&](const TradedFigure& figure) {
      return figure.formula.text == constraint.left.text;
    });
    if (is_new && (constraint.is_upper_limit() || constraint.is_lower_limit())) {
      m_traded.push_back({constraint.left, constraint.is_upper_limit()});
    }
  }
  if (m_traded.empty()) {
    const input::Setting fullest_tile = input::Setting::scalar("memory.peak_tile_bytes");
    m_traded.push_back({read_formula({fullest_tile, ""})});
  }
}

void Standings::add(const FinishedPoint& finished) {
  const auto& [number, point, outcome, report] = finished;
  Entry entry{observe_point(m_study, finished), outcome.status};
  if (report.contains("notes")) {
    report["notes"].get_to(entry.notes);
  }
  if (entry.seen.is_feasible()) {
    const PointFigures figures(m_study, point, outcome.params, report);
    for (const TradedFigure& figure : m_traded) {
      entry.traded.push_back(figures.of(figure.formula).value());
    }
  }
  m_entries.emplace(number, std::move(entry));
}

bool Standings::dominates(const Entry& a, const Entry& b) const {
  for (std::size_t i = 0; i < m_traded.size(); ++i) {
    if (m_traded[i].is_less_better ? a.traded[i] > b.traded[i] : a.traded[i] < b.traded[i]) {
      return false;
    }
  }
  return a.seen.cost < b.seen.cost || (a.seen.cost == b.seen.cost && a.traded != b.traded);
}

std::vector<const Standings::Entry*> Standings::front() const {
  std::vector<const Entry*> entries;
  for (const auto& numbered : m_entries) {
    const Entry& entry = numbered.second;
    const auto beats_it = [&](const Entry* other) { return dominates(*other, entry); };
    if (entry.seen.is_feasible() && std::ranges::none_of(entries, beats_it)) {
      std::erase_if(entries, [&](const Entry* other) { return dominates(entry, *other); });
      entries.push_back(&entry);
    }
  }
  std::ranges::stable_sort(entries, {}, [](const Entry* entry) { return *entry->seen.cost; });
  return entries;
}

report::Json Standings::value_json(const Entry& entry) const {
  const std::optional<double> cost = entry.seen.cost;
  return cost ? number_json(m_study.objective->is_maximized ? -*cost : *cost) : report::Json();
}

report::Json Standings::entry_json(const Entry& entry) const {
  const Point point = m_study.point(entry.seen.point);
  report::Json json{{"point", entry.seen.point},
                    {"value", value_json(entry)},
                    {"settings", report::Json::object()}};
  for (const std::string& key : m_study.keys) {
    if (const std::string text = point.text_of(key); !text.empty()) {
      json["settings"][key] = key == label_key ? report::Json(text) : setting_json(text);
    }
  }
  for (std::size_t i = 0; i < m_traded.size(); ++i) {
    json["figures"][m_traded[i].formula.text] = number_json(entry.traded[i]);
  }
  json["notes"] = entry.notes;
  return json;
}

report::Json Standings::document(const SearchOptions& options, const SearchLog& log) const {
  report::Json front_json = report::Json::array();
  for (const Entry* entry : front()) {
    front_json.push_back(entry_json(*entry));
  }
  report::Json history = report::Json::array();
  for (const Count point : log.points) {
    if (const auto found = m_entries.find(point); found != m_entries.end()) {
      const Entry& entry = found->second;
      history.push_back({{"point", point},
                         {"status", status_names.at(index(entry.status))},
                         {"feasible", entry.seen.is_feasible()},
                         {"value", value_json(entry)},
                         {"notes", entry.notes}});
    }
  }
  std::vector<std::string> constraints;
  std::ranges::transform(m_study.constraints, std::back_inserter(constraints), &Constraint::text);
  return {{"version", search_version},
          {"study", m_study.file.filename().string()},
          {"goal", m_study.objective->formula.name},
          {"objective", m_study.objective->formula.text},
          {"subject_to", constraints},
          {"not_validated", optional_models_in_goal(m_study)},
          {"seed", options.seed},
          {"budget", options.budget},
          {"size", m_study.size()},
          {"points_run", history.size()},
          {"points_reused", log.reused},
          {"ending", ending_names.at(index(log.ending))},
          {"best", front_json.empty() ? report::Json() : front_json.front()},
          {"front", front_json},
          {"history", history}};
}

}  // namespace tilesim::study
