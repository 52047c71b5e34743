#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/report/figures.hpp"
#include "sim/report/table.hpp"
#include "sim/study/search/standings.hpp"

namespace tilesim::study {
namespace {

constexpr std::size_t widest_cell = 32;

std::string setting_cell(const report::Json& settings, const std::string& key) {
  const report::Json value = settings.value(key, report::Json(""));
  return report::printable(value.is_string() ? value.get<std::string>() : value.dump(),
                           widest_cell);
}

/// What a reader should know before trusting the best point.
std::string caveats_text(const report::Json& document) {
  std::string text;
  for (const report::Json& note : document["best"]["notes"]) {
    text += fmt::format("  Note: {}\n", report::printable(note.get<std::string>()));
  }
  if (const std::vector<std::string> models = document["not_validated"]; !models.empty()) {
    text += fmt::format("  The figures of {} are calibrated, not validated.\n",
                        fmt::join(models, " and "));
  }
  return text;
}

std::string best_text(const report::Json& document) {
  const report::Json& best = document["best"];
  std::vector<report::TableRow> rows;
  for (const auto& [key, value] : best["settings"].items()) {
    rows.push_back({report::printable(key), setting_cell(best["settings"], key)});
  }
  return fmt::format("The best found is point {}, with {} = {}\n{}", best["point"].get<Count>(),
                     report::printable(document["objective"].get<std::string>()),
                     report::figure_text(best["value"]),
                     rows.empty() ? "" : report::table_text(rows, "<<"));
}

/// The swept keys in which the points of the front differ, but for those shown as figures.
std::vector<std::string> differing_keys(const report::Json& front) {
  std::vector<std::string> keys;
  for (const report::Json& entry : front) {
    for (const auto& setting : entry["settings"].items()) {
      const bool differs = std::ranges::any_of(front, [&](const report::Json& other) {
        return other["settings"].value(setting.key(), report::Json()) != setting.value();
      });
      if (differs && !entry["figures"].contains(setting.key()) &&
          std::ranges::count(keys, setting.key()) == 0) {
        keys.push_back(setting.key());
      }
    }
  }
  return keys;
}

/// Drops columns from the right until a table fits a wide terminal, but keeps the first `kept`.
/// Returns how many it dropped.
Count drop_wide_columns(std::vector<report::TableRow>& rows, std::size_t kept) {
  constexpr std::size_t widest_table = 120;
  constexpr std::size_t gap = 2;
  const std::size_t all = rows.front().size();
  std::size_t shown = 0;
  for (std::size_t width = 0; shown < all; ++shown) {
    const auto length = [&](const report::TableRow& row) { return row[shown].size(); };
    width += gap + length(*std::ranges::max_element(rows, {}, length));
    if (width > widest_table && shown >= kept) {
      break;
    }
  }
  for (report::TableRow& row : rows) {
    row.resize(shown);
  }
  return static_cast<Count>(all - shown);
}

std::string front_text(const report::Json& document) {
  constexpr std::size_t most_rows = 20;
  const report::Json& front = document["front"];
  const std::vector<std::string> keys = differing_keys(front);
  report::TableRow header{"point", document["objective"].get<std::string>()};
  for (const auto& figure : front.front()["figures"].items()) {
    header.push_back(figure.key());
  }
  header.insert(header.end(), keys.begin(), keys.end());
  for (std::string& heading : header) {
    heading = report::printable(heading, widest_cell);
  }
  std::vector<report::TableRow> rows{header};
  for (std::size_t i = 0; i < std::min(front.size(), most_rows); ++i) {
    const report::Json& entry = front[i];
    report::TableRow row{entry["point"].dump(), report::figure_text(entry["value"])};
    for (const report::Json& figure : entry["figures"]) {
      row.push_back(report::figure_text(figure));
    }
    for (const std::string& key : keys) {
      row.push_back(setting_cell(entry["settings"], key));
    }
    rows.push_back(std::move(row));
  }
  const Count dropped = drop_wide_columns(rows, header.size() - keys.size());
  return fmt::format(
      "The front: no point that ran beats these in one figure and matches them in the rest\n{}{}{}",
      report::table_text(rows, std::string(rows.front().size(), '>')),
      front.size() > most_rows ? fmt::format("  and {} more\n", front.size() - most_rows) : "",
      dropped > 0 ? fmt::format("  search.json has {}\n", counted(dropped, "more key")) : "");
}

}  // namespace

std::string search_text(const report::Json& document) {
  std::string goal =
      fmt::format("{}: {} {}", document["study"].get<std::string>(),
                  document["goal"].get<std::string>(), document["objective"].get<std::string>());
  if (const std::vector<std::string> constraints = document["subject_to"]; !constraints.empty()) {
    goal += fmt::format(", subject to {}", fmt::join(constraints, " and "));
  }
  std::string text = report::printable(goal) + "\n\n";
  if (!document["best"].is_null()) {
    text += fmt::format("{}{}\n{}\n", best_text(document), caveats_text(document),
                        front_text(document));
  }
  text += fmt::format("It ran {} of {}", with_commas(document["points_run"]),
                      counted(document["size"], "point"));
  if (const Count reused = document["points_reused"]; reused > 0) {
    text += fmt::format(" ({} from an earlier run)", with_commas(reused));
  }
  if (document["ending"] == "no_point_left" && document["points_run"] > 0) {
    text += ", and found no other that could be the best";
  } else if (document["ending"] == "budget_spent" && document["points_run"] != document["size"]) {
    text += ". A larger --budget carries on from here";
  }
  return text + "\n";
}

}  // namespace tilesim::study
