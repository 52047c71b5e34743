#include "sim/study/validation_text.hpp"

#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "models/core/wording.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/op_tables.hpp"
#include "sim/study/error_cells.hpp"

namespace tilesim::study {
namespace {

constexpr std::size_t most_listed = 10;

std::string figure_cell(const report::Json& figure) {
  return figure.is_null() ? "-" : report::figure_text(figure);
}

std::string point_cell(const report::Json& row) {
  const std::string label =
      report::printable(row["label"].get<std::string>(), report::op_name_width);
  return label.empty() ? with_commas(row["point"]) : label;
}

/// The `most_listed` items with the largest absolute `size_of`, in their original order.
std::vector<report::Json> largest(const report::Json& list,
                                  const std::function<double(const report::Json&)>& size_of) {
  std::multimap<double, std::size_t, std::greater<>> by_size;
  for (std::size_t i = 0; i < list.size(); ++i) {
    by_size.emplace(std::abs(size_of(list[i])), i);
  }
  std::vector<std::size_t> kept;
  for (auto entry = by_size.begin(); entry != by_size.end() && kept.size() < most_listed; ++entry) {
    kept.push_back(entry->second);
  }
  std::ranges::sort(kept);
  std::vector<report::Json> items;
  std::ranges::transform(kept, std::back_inserter(items), [&](std::size_t i) { return list[i]; });
  return items;
}

/// The parts of a whole, or none if there is only one, which would repeat the whole's row.
report::Json if_several(const report::Json& parts) {
  return parts.size() > 1 ? parts : report::Json::array();
}

double cycles_off(const report::Json& group) {
  return group["estimated_cycles"].get<double>() - group["simulated_cycles"].get<double>();
}

std::string estimate_text(const report::Json& estimate) {
  std::vector<report::TableRow> rows{errors_header("op and phase")};
  rows.back().emplace_back("cycles off");
  const auto add = [&](const std::string& name, const report::Json& group) {
    rows.push_back(errors_row(name, group));
    rows.back().push_back(report::signed_text(std::llround(cycles_off(group))));
  };
  for (const report::Json& kind : estimate["kinds"]) {
    add(kind["name"], kind);
    for (const report::Json& phase : if_several(kind["phases"])) {
      add("  " + phase["name"].get<std::string>(), phase);
    }
  }
  add("all", estimate["all"]);
  rows.emplace_back(rows.front().size());
  rows.emplace_back(rows.front().size()).front() =
      estimate["ops"].size() > most_listed ? "the ops that are most off" : "by name";
  for (const report::Json& op : largest(estimate["ops"], cycles_off)) {
    add("  " + op["name"].get<std::string>(), op);
  }
  return "The estimate against the simulation\n" + report::table_text(rows, "<>>>>>>>");
}

std::string own_estimate_text(const report::Json& own) {
  std::vector<report::TableRow> summary{errors_header("whole runs"), errors_row("yours", own),
                                        errors_row("the planners'", own["planners"])};
  if (!own["against_measured"].is_null()) {
    summary.push_back(errors_row("yours, against measured.cycles", own["against_measured"]));
  }
  std::vector<report::TableRow> rows{{"point", "simulated", "yours", "error"}};
  for (const report::Json& row :
       largest(own["rows"], [](const report::Json& each) { return each["error"]; })) {
    rows.push_back({point_cell(row), figure_cell(row["simulated"]), figure_cell(row["estimated"]),
                    error_cell(row["error"])});
  }
  std::string text = fmt::format("Your estimate, {}, against the simulated cycles\n",
                                 report::printable(own["formula"].get<std::string>()));
  if (const Count lacking = own["points_without_value"]; lacking > 0) {
    text += fmt::format("  Left out: {} at which it has no value\n", counted(lacking, "point"));
  }
  return fmt::format("{}{}\n{}{}\n", text, report::table_text(summary, "<>>>>>>"),
                     own["rows"].size() > most_listed ? "  The widest errors:\n" : "",
                     report::table_text(rows, "<>>>"));
}

std::string provenance_text(const report::Json& measured) {
  std::string text;
  if (const std::string source = measured["source"]; !source.empty()) {
    text += fmt::format("  Source: {}\n", report::printable(source));
  }
  if (measured["origin"] != "silicon") {
    text += "  They are the vendor's model's, not silicon's\n";
  }
  if (!measured["fitted"].empty()) {
    text += fmt::format("  Fitted to them: {}\n", fitted_cell(measured));
  }
  return text;
}

std::string measured_text(const report::Json& measured) {
  std::vector<report::TableRow> rows{
      {"point", "figure", "measured", "simulated", "error", "estimate", "error"}};
  const auto error_size = [](const report::Json& row) {
    return row["simulated"].is_null() ? HUGE_VAL : row["simulation_error"].get<double>();
  };
  for (const report::Json& row : largest(measured["rows"], error_size)) {
    const std::string remark = row["fits"] == false ? " (does not fit)" : "";
    rows.push_back({point_cell(row) + remark, report::printable(row["path"].get<std::string>()),
                    figure_cell(row["measured"]), figure_cell(row["simulated"]),
                    error_cell(row["simulation_error"]), figure_cell(row["estimated"]),
                    error_cell(row["estimate_error"])});
  }
  std::vector<report::TableRow> summary{errors_header(""),
                                        errors_row("simulation", measured["simulation"])};
  for (const report::Json& figure : if_several(measured["figures"])) {
    summary.push_back(errors_row("  " + figure["path"].get<std::string>(), figure["simulation"]));
  }
  summary.push_back(errors_row("estimate", measured["estimate"]));
  return fmt::format("\nAgainst the measurements\n{}{}\n{}{}", provenance_text(measured),
                     report::table_text(summary, "<>>>>>>"),
                     measured["rows"].size() > most_listed ? "  The widest errors:\n" : "",
                     report::table_text(rows, "<<>>>>>"));
}

std::string regret_text(const report::Json& regret) {
  std::vector<report::TableRow> rows{{"point", "its choice", "best", "at rank", "regret"}};
  for (const report::Json& row :
       largest(regret["rows"], [](const report::Json& own) { return own["regret"]; })) {
    rows.push_back({point_cell(row), figure_cell(row["chosen_cycles"]),
                    figure_cell(row["best_cycles"]), with_commas(row["best_rank"]),
                    size_cell(row["regret"])});
  }
  return fmt::format("\nThe planner's regret over {}: {} on average and {} at worst, in {}\n{}",
                     report::printable(regret["key"].get<std::string>()), size_cell(regret["mean"]),
                     size_cell(regret["worst"]), counted(regret["cases"], "case"),
                     report::table_text(rows, "<>>>>"));
}

std::string gain_text(const report::Json& gain) {
  std::vector<report::TableRow> rows{{"point", "vendor", "corrected", "gain"}};
  const auto log_gain = [](const report::Json& row) { return std::log(row["gain"].get<double>()); };
  for (const report::Json& row : largest(gain["rows"], log_gain)) {
    rows.push_back({point_cell(row), figure_cell(row["vendor_cycles"]),
                    figure_cell(row["corrected_cycles"]), times_cell(row["gain"])});
  }
  return fmt::format("\nThe corrected plans' gain over {}: {} on average, from {} to {}, in {}\n{}",
                     report::printable(gain["key"].get<std::string>()), times_cell(gain["mean"]),
                     times_cell(gain["least"]), times_cell(gain["most"]),
                     counted(gain["cases"], "case"), report::table_text(rows, "<>>>"));
}

}  // namespace

std::string validation_text(const report::Json& document) {
  std::string text =
      document["complete"] == true ? "" : "Some points are missing or failed, and are left out\n\n";
  if (const Count overflowing = document["points"]["does_not_fit"]; overflowing > 0) {
    text += fmt::format("The errors leave out the times of {} that did not fit\n\n",
                        counted(overflowing, "point"));
  }
  text += document["own_estimate"].is_null() ? "" : own_estimate_text(document["own_estimate"]);
  text += estimate_text(document["estimate"]);
  text += document["measured"].is_null() ? "" : measured_text(document["measured"]);
  for (const report::Json& regret : document["regret"]) {
    text += regret_text(regret);
  }
  for (const report::Json& gain : document["gain"]) {
    text += gain_text(gain);
  }
  return text;
}

}  // namespace tilesim::study
