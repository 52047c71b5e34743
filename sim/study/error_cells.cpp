#include "sim/study/error_cells.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "models/core/wording.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/op_tables.hpp"

namespace tilesim::study {

std::string error_cell(const report::Json& share) {
  return share.is_null() ? "-" : report::change_text(share);
}

std::string size_cell(const report::Json& share) {
  return share.is_null() ? "-" : fmt::format("{:.1f}%", report::percent * share.get<double>());
}

report::TableRow errors_header(const std::string& name) {
  return {name, "cases", "mean", "mean abs", "median abs", "worst", "rank corr."};
}

report::TableRow errors_row(const std::string& name, const report::Json& errors) {
  const report::Json& correlation = errors["rank_correlation"];
  return {report::printable(name, report::op_name_width + report::op_name_width / 2),
          with_commas(errors["cases"]),
          error_cell(errors["mean_error"]),
          size_cell(errors["mean_absolute_error"]),
          size_cell(errors["median_absolute_error"]),
          error_cell(errors["worst_error"]),
          correlation.is_null() ? "-" : fmt::format("{:.2f}", correlation.get<double>())};
}

std::string fitted_cell(const report::Json& measured) {
  return fmt::format("{}", fmt::join(measured["fitted"].get<std::vector<std::string>>(), ", "));
}

std::string times_cell(const report::Json& factor) {
  return fmt::format("{:.2f}x", factor.get<double>());
}

}  // namespace tilesim::study
