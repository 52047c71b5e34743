#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/report/figures.hpp"
#include "sim/study/calibration/calibration.hpp"
#include "sim/study/error_cells.hpp"

namespace tilesim::study {
namespace {

/// Why a key is not settled, and what would settle it.
std::string doubt_about(const report::Json& key) {
  if (key["finding"] == "no_effect") {
    return "no measured figure changes with it, so it keeps its value; measure work that uses it";
  }
  if (key["finding"] == "plateau") {
    return "nearby values give the same figures; measure work that it limits";
  }
  if (key["finding"] == "weak") {
    return "its effect is small beside the errors that remain; measure work that it dominates";
  }
  const std::vector<std::string> partners = key["trades_off_with"];
  return fmt::format("it trades off with {}; fit fewer keys, or measure work that tells them apart",
                     fmt::join(partners, " and "));
}

std::string keys_table(const report::Json& document) {
  std::vector<report::TableRow> rows{{"key", "before", "fitted", "standard error", "finding"}};
  for (const report::Json& key : document["keys"]) {
    rows.push_back(
        {key["key"], key["before"], key["after"], size_cell(key["uncertainty"]), key["finding"]});
  }
  return report::table_text(rows, "<>>><");
}

std::string errors_table(const report::Json& document) {
  std::vector<report::TableRow> rows{errors_header(""), errors_row("before", document["before"]),
                                     errors_row("fitted", document["after"])};
  std::string remark = "No point was left out, so nothing tests the fit.\n";
  if (!document["held_out"].is_null()) {
    rows.push_back(errors_row("left out", document["held_out"]));
    remark =
        fmt::format("Left out: each of {} groups of points, on a machine fitted to the rest.\n",
                    document["folds"].get<Count>());
  }
  return "The simulation against the measurements\n" + report::table_text(rows, "<>>>>>>") + remark;
}

std::string as_comments(const std::string& text) {
  std::istringstream lines(text);
  std::string comments;
  for (std::string line; std::getline(lines, line);) {
    comments += line.empty() ? "#\n" : fmt::format("# {}\n", line);
  }
  return comments;
}

}  // namespace

std::vector<std::string> calibration_warnings(const report::Json& document) {
  std::vector<std::string> warnings;
  for (const report::Json& key : document["keys"]) {
    if (key["finding"] != "settled") {
      warnings.push_back(fmt::format("The data cannot settle {}: {}", key["key"].get<std::string>(),
                                     doubt_about(key)));
    }
  }
  for (const report::Json& row : document["ignored"]) {
    warnings.push_back(report::printable(
        fmt::format("The fit ignores measured.{} of point {}: {}", row["path"].get<std::string>(),
                    row["point"].get<Count>(), row["reason"].get<std::string>())));
  }
  return warnings;
}

std::string calibration_text(const report::Json& document) {
  std::string text = fmt::format("Calibrated to {} in {}\n{}\n{}",
                                 counted(std::ssize(document["rows"]), "measurement"),
                                 report::printable(document["study"].get<std::string>()),
                                 keys_table(document), errors_table(document));
  for (const std::string& warning : calibration_warnings(document)) {
    text += warning + "\n";
  }
  return as_comments(text) + document["machine_file"].get<std::string>();
}

}  // namespace tilesim::study
