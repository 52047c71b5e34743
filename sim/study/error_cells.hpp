#pragma once

#include "sim/report/json.hpp"
#include "sim/report/table.hpp"

/// How a validation's figures read in a table.
namespace tilesim {

/// A fraction as a percentage, with its sign and without. Null gives a dash.
std::string error_cell(const Json& share);
std::string size_cell(const Json& share);

std::string times_cell(const Json& factor);

/// The machine keys that were fitted to some measurements.
std::string fitted_cell(const Json& measured);

/// The statistics of a group of cases.
TableRow errors_header(const std::string& name);
TableRow errors_row(const std::string& name, const Json& errors);

}  // namespace tilesim
