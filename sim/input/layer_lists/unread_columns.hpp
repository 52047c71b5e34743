#pragma once

#include "sim/input/formats/csv.hpp"

namespace tilesim::input {

/// Checks a cell in a column of a layer list that tilesim does not read. It refuses a value that
/// would change the layer, such as `same` under Padding, or `x12` under any heading but one for
/// remarks.
void check_unread_cell(const std::string& heading, const std::string& cell, const Origin& origin);

}  // namespace tilesim::input
