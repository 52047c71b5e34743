#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/input/machine/keys.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/op_tables.hpp"
#include "sim/report/table.hpp"
#include "sim/study/comparison.hpp"

namespace tilesim::study {
namespace {

std::string machine_value(const std::string& name, const report::Json& value) {
  const auto key = std::ranges::find(input::machine_keys(), name, &input::MachineKey::path);
  if (key == input::machine_keys().end() || !value.is_number()) {
    return report::printable(value.is_string() ? value.get<std::string>()
                                               : report::json_line(value));
  }
  const auto unit = static_cast<double>(input::base_units_in_reports(key->dimension));
  return input::write_quantity(std::llround(value.get<double>() * unit), key->dimension);
}

std::string machine_changes(const report::Json& changes) {
  std::vector<report::TableRow> rows{{"machine", "A", "B"}};
  Count one_sided = 0;
  for (const report::Json& change : changes) {
    if (change["a"].is_null() || change["b"].is_null()) {
      ++one_sided;
      continue;
    }
    const std::string name = change["name"];
    rows.push_back({report::printable(name), machine_value(name, change["a"]),
                    machine_value(name, change["b"])});
  }
  std::string text = rows.size() > 1 ? report::table_text(rows, "<>>") : "";
  if (one_sided > 0) {
    text += fmt::format("  Left out: {} that only one report has; --json lists them.\n",
                        counted(one_sided, "machine key"));
  }
  return changes.empty() ? "  The machines are the same.\n" : text;
}

double figure_or_zero(const report::Json& figure) {
  return figure.is_null() ? 0 : figure.get<double>();
}

double change_of(const report::Json& pair) {
  return figure_or_zero(pair["b"]) - figure_or_zero(pair["a"]);
}

report::TableRow pair_row(const std::string& name, const report::Json& pair) {
  const auto text_of = [](const report::Json& figure) {
    if (figure.is_number_integer()) {
      return with_commas(figure);
    }
    return figure.is_null() ? "-" : report::figure_text(figure);
  };
  const double before = figure_or_zero(pair["a"]);
  const double change = change_of(pair);
  return {report::printable(name, 2 * report::op_name_width), text_of(pair["a"]),
          text_of(pair["b"]), (change > 0 ? "+" : "") + report::figure_text(change),
          before == 0 ? "" : report::change_text(change / before)};
}

void add_pair(report::Json& sums, const std::string& name, const report::Json& pair) {
  const bool is_first = !sums.contains(name);
  report::Json& sum = sums[name];
  for (const char* side : {"a", "b"}) {
    report::Json& total = sum[side];
    if (!pair[side].is_null()) {
      total = figure_or_zero(total) + pair[side].get<double>();
    }
  }
  sum["name"] = is_first ? pair["name"] : report::Json(name);
}

/// Merges the ops of each family: the repeats of one op in a repeated call.
std::vector<report::Json> by_family(const std::vector<report::Json>& ops) {
  std::map<std::string, std::vector<const report::Json*>> members;
  for (const report::Json& op : ops) {
    members[op["family"]].push_back(&op);
  }
  std::vector<report::Json> families;
  for (const auto& [family, repeats] : members) {
    report::Json whole;
    report::Json phases = report::Json::object();
    for (const report::Json* op : repeats) {
      add_pair(whole, family, *op);
      for (const report::Json& phase : (*op)["phases"]) {
        add_pair(phases, phase["name"], phase);
      }
    }
    families.push_back(whole[family]);
    families.back()["phases"] = std::vector<report::Json>(phases.begin(), phases.end());
  }
  return families;
}

/// The pairs that changed, largest change first.
std::vector<report::Json> by_change(std::vector<report::Json> pairs) {
  std::erase_if(pairs, [](const report::Json& pair) {
    return change_of(pair) == 0 && pair.value("phases", report::Json()).empty();
  });
  std::ranges::stable_sort(pairs, std::greater{},
                           [](const report::Json& pair) { return std::abs(change_of(pair)); });
  return pairs;
}

/// Empty unless a side is known not to fit.
std::string fit_warning(const report::Json& fits) {
  const bool a_overflows = fits["a"] == false;
  const bool b_overflows = fits["b"] == false;
  if (a_overflows && b_overflows) {
    return "A and B do not fit in memory: their machines could not run them in the times "
           "below.\n\n";
  }
  if (a_overflows || b_overflows) {
    return fmt::format(
        "{} does not fit in memory: its machine could not run it in the times below.\n\n",
        a_overflows ? "A" : "B");
  }
  return "";
}

std::string side_line(const report::Json& comparison, const char* side) {
  return report::printable(comparison[side].get<std::string>()) +
         (comparison["fits"][side].is_null() ? " (a plan, which may yet overflow)" : "");
}

std::string op_changes(const report::Json& comparison) {
  constexpr std::size_t most_ops = 8;
  constexpr std::size_t most_phases = 3;
  std::vector<report::Json> all = comparison["ops"];
  all.insert(all.end(), comparison["transfers"].begin(), comparison["transfers"].end());
  const std::vector<report::Json> changed = by_change(by_family(all));
  std::vector<report::TableRow> rows{
      {comparison["simulated"] ? "cycles" : "estimated cycles", "A", "B", "change", ""}};
  for (const report::Json& op : report::at_most(most_ops, changed)) {
    rows.push_back(pair_row(op["name"], op));
    const std::vector<report::Json> phases = by_change(op["phases"]);
    for (const report::Json& phase : report::at_most(most_phases, phases)) {
      rows.push_back(pair_row("  " + phase["name"].get<std::string>(), phase));
    }
  }
  const Count faster = std::ranges::count_if(all, [](auto& op) { return change_of(op) < 0; });
  const Count slower = std::ranges::count_if(all, [](auto& op) { return change_of(op) > 0; });
  return fmt::format("{}  Ops and transfers: {} faster, {} slower, {} the same{}.\n",
                     changed.empty() ? "" : report::table_text(rows, "<>>>>") + "\n", faster,
                     slower, std::ssize(all) - faster - slower,
                     changed.size() > most_ops ? "; --json lists them all" : "");
}

}  // namespace

std::string comparison_text(const report::Json& comparison) {
  std::vector<report::TableRow> totals{{"run", "A", "B", "change", ""}};
  std::string caveat;
  for (const report::Json& total : comparison["totals"]) {
    if (change_of(total) != 0 || totals.size() == 1) {
      const std::string name = total["name"];
      totals.push_back(pair_row(name, total));
      if (name.starts_with("energy.") || name.starts_with("area.")) {
        caveat = "  Energy and area are calibrated to public figures, not validated.\n";
      }
    }
  }
  return fmt::format("{}A  {}\nB  {}\n\n{}\n{}{}\n{}", fit_warning(comparison["fits"]),
                     side_line(comparison, "a"), side_line(comparison, "b"),
                     machine_changes(comparison["machine"]), report::table_text(totals, "<>>>>"),
                     caveat, op_changes(comparison));
}

}  // namespace tilesim::study
