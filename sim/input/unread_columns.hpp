#pragma once

#include "sim/input/csv.hpp"

namespace tilesim::input {

/// For a column of a layer list that is not read: refuses a cell that would change its layer, such
/// as `same` under Padding, or `x12` under any heading but one for remarks.
void check_unread_cell(const std::string& heading, const std::string& cell, const Origin& origin);

}  // namespace tilesim::input
