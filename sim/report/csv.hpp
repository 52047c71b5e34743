#pragma once

#include <string>

namespace tilesim::report {

/// A user's text, as a cell that a spreadsheet shows and does not run.
std::string csv_cell(std::string text);

}  // namespace tilesim::report
