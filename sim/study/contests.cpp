#include "sim/study/contests.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "sim/study/statistics.hpp"

namespace tilesim {
namespace {

constexpr std::string_view rank_key = "plan_rank";
constexpr std::string_view model_key = "cost_model";

Count entrant_of(const Point& point, const std::string& key) {
  if (key.ends_with(model_key)) {
    return point.text_of(key) == name_of(CostModel::Corrected) ? 1 : 0;
  }
  return static_cast<Count>(parse_number(point.text_of(key)).value_or(0));
}

}  // namespace

void Contests::add(const Finished& finished) {
  for (const std::string& key : m_study.keys) {
    if (finished.outcome.status == Status::Ok &&
        (key.ends_with(rank_key) || key.ends_with(model_key))) {
      const auto contest = m_contests[key].try_emplace(finished.point.recipe(key), finished.index,
                                                       finished.point.label());
      contest.first->second.cycles[entrant_of(finished.point, key)] = finished.report["cycles"];
    }
  }
}

std::vector<Contests::Contest> Contests::decided(const std::string& key) const {
  std::vector<Contest> contests;
  for (const auto& [rest, contest] : m_contests.at(key)) {
    if (contest.cycles.contains(0) && contest.cycles.size() > 1 && contest.cycles.at(0) > 0) {
      contests.push_back(contest);
    }
  }
  std::ranges::sort(contests, {}, &Contest::first_point);
  return contests;
}

Json Contests::regret() const {
  Json list = Json::array();
  for (const auto& [key, all] : m_contests) {
    Json rows;
    std::vector<Trial> trials;
    for (const Contest& contest : key.ends_with(rank_key) ? decided(key) : std::vector<Contest>{}) {
      const auto best =
          std::ranges::min_element(contest.cycles, {}, [](auto& entry) { return entry.second; });
      trials.push_back({contest.cycles.at(0), best->second});
      rows.push_back({{"point", contest.first_point},
                      {"label", contest.label},
                      {"chosen_cycles", trials.back().value},
                      {"best_cycles", best->second},
                      {"best_rank", best->first},
                      {"regret", trials.back().error()}});
    }
    if (const Errors errors = errors_of(trials); errors.cases > 0) {
      list.push_back({{"key", key},
                      {"cases", errors.cases},
                      {"mean", errors.mean},
                      {"worst", errors.worst},
                      {"rows", rows}});
    }
  }
  return list;
}

Json Contests::gain() const {
  Json list = Json::array();
  for (const auto& [key, all] : m_contests) {
    Json rows;
    std::vector<double> gains;
    double logarithms = 0;
    for (const Contest& contest :
         key.ends_with(model_key) ? decided(key) : std::vector<Contest>{}) {
      gains.push_back(contest.cycles.at(0) / contest.cycles.at(1));
      logarithms += std::log(gains.back());
      rows.push_back({{"point", contest.first_point},
                      {"label", contest.label},
                      {"vendor_cycles", contest.cycles.at(0)},
                      {"corrected_cycles", contest.cycles.at(1)},
                      {"gain", gains.back()}});
    }
    if (!gains.empty()) {
      list.push_back({{"key", key},
                      {"cases", gains.size()},
                      {"mean", std::exp(logarithms / static_cast<double>(gains.size()))},
                      {"least", std::ranges::min(gains)},
                      {"most", std::ranges::max(gains)},
                      {"rows", rows}});
    }
  }
  return list;
}

}  // namespace tilesim
