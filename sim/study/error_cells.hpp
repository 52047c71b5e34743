#pragma once

#include "sim/report/json.hpp"
#include "sim/report/table.hpp"

/// Formatting of a validation's figures for text tables.
namespace tilesim::study {

/// A fraction as a percentage, with its sign and without. Null gives a dash.
std::string error_cell(const report::Json& share);
std::string size_cell(const report::Json& share);

std::string times_cell(const report::Json& factor);

/// The machine keys that were fitted to some measurements.
std::string fitted_cell(const report::Json& measured);

/// The statistics of a group of cases.
report::TableRow errors_header(const std::string& name);
report::TableRow errors_row(const std::string& name, const report::Json& errors);

}  // namespace tilesim::study
