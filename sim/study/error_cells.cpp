#include "sim/study/error_cells.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/report/figures.hpp"
#include "sim/report/op_tables.hpp"

namespace tilesim {

std::string error_cell(const Json& share) {
  return share.is_null() ? "-" : change_text(share);
}

std::string size_cell(const Json& share) {
  return share.is_null() ? "-" : fmt::format("{:.1f}%", percent * share.get<double>());
}

TableRow errors_header(const std::string& name) {
  return {name, "cases", "mean", "mean abs", "median abs", "worst", "rank corr."};
}

TableRow errors_row(const std::string& name, const Json& errors) {
  const Json& correlation = errors["rank_correlation"];
  return {printable(name, op_name_width + op_name_width / 2),
          with_commas(errors["cases"]),
          error_cell(errors["mean_error"]),
          size_cell(errors["mean_absolute_error"]),
          size_cell(errors["median_absolute_error"]),
          error_cell(errors["worst_error"]),
          correlation.is_null() ? "-" : fmt::format("{:.2f}", correlation.get<double>())};
}

std::string fitted_cell(const Json& measured) {
  return fmt::format("{}", fmt::join(measured["fitted"].get<std::vector<std::string>>(), ", "));
}

std::string times_cell(const Json& factor) {
  return fmt::format("{:.2f}x", factor.get<double>());
}

}  // namespace tilesim
