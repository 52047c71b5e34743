#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "models/core/wording.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/op_tables.hpp"
#include "sim/study/error_cells.hpp"
#include "sim/study/validation_text.hpp"

namespace tilesim::study {
namespace {

std::string study_cell(const report::Json& row) {
  return report::printable(row["study"].get<std::string>(), report::op_name_width);
}

/// A table under a title, or nothing if it has only a header.
std::string titled(const std::string& title, const std::vector<report::TableRow>& rows,
                   std::string_view alignments) {
  return rows.size() > 1 ? fmt::format("\n{}\n{}", title, report::table_text(rows, alignments))
                         : "";
}

/// Remarks on single studies, which the summary's totals would hide.
std::string remarks_text(const report::Json& studies) {
  std::vector<report::TableRow> rows{{"study", "remark"}};
  for (const report::Json& study : studies) {
    for (const auto& [status, count] : study["points"].items()) {
      if (status != "ok" && count > 0) {
        rows.push_back({study_cell(study), fmt::format("{}: {}, with no time counted", status,
                                                       counted(count, "point"))});
      }
    }
    for (const report::Json& regret : study["regret"]) {
      rows.push_back(
          {study_cell(study), "the planner's mean regret is " + size_cell(regret["mean"])});
    }
  }
  return titled("Also", rows, "<<");
}

/// How much a family of measurements says about the simulation.
enum class Evidence : std::uint8_t { Silicon, FittedSilicon, VendorModel };

Evidence evidence_of(const report::Json& family) {
  if (family["origin"] != "silicon") {
    return Evidence::VendorModel;
  }
  return family["fitted"].empty() ? Evidence::Silicon : Evidence::FittedSilicon;
}

std::string families_text(const std::string& title, const report::Json& families,
                          Evidence evidence) {
  std::vector<report::TableRow> rows{
      {"study", "figure", "cases", "mean abs", "mean", "worst", "limit", ""}};
  for (const report::Json& family : families) {
    if (evidence_of(family) == evidence) {
      rows.push_back({study_cell(family), report::printable(family["path"].get<std::string>()),
                      with_commas(family["cases"]), size_cell(family["mean_absolute_error"]),
                      error_cell(family["mean_error"]), error_cell(family["worst_error"]),
                      size_cell(family["tolerance"]), fitted_cell(family)});
    }
  }
  return titled(title, rows, "<<>>>>><");
}

}  // namespace

std::string suite_text(const report::Json& document) {
  std::vector<report::TableRow> estimates{errors_header("study and op")};
  for (const report::Json& row : document["estimates"]) {
    estimates.push_back(errors_row("", row));
    estimates.back().front() =
        fmt::format("{}: {}", study_cell(row), row["name"].get<std::string>());
  }
  std::vector<report::TableRow> gains{{"study", "cases", "mean", "least", "most"}};
  for (const report::Json& row : document["gains"]) {
    gains.push_back({study_cell(row), with_commas(row["cases"]), times_cell(row["mean"]),
                     times_cell(row["least"]), times_cell(row["most"])});
  }
  const report::Json& families = document["families"];
  const std::string text =
      families_text("The simulation against silicon", families, Evidence::Silicon) +
      families_text("Against silicon that these machine keys were fitted to", families,
                    Evidence::FittedSilicon) +
      families_text("Against the vendor's model, which is no ground truth", families,
                    Evidence::VendorModel) +
      titled("The estimate against the simulation", estimates, "<>>>>>>") +
      titled("The corrected plans' gain", gains, "<>>>>") + remarks_text(document["studies"]);
  return text.empty() ? "No point was simulated\n" : text.substr(1);
}

}  // namespace tilesim::study
