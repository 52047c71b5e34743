#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilesim::report {

using TableRow = std::vector<std::string>;

/// Lines up the cells of each column. `alignments` has a '<' or a '>' for each.
std::string table_text(const std::vector<TableRow>& rows, std::string_view alignments);

}  // namespace tilesim::report
