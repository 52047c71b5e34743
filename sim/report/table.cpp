#include "sim/report/table.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

namespace tilesim::report {
namespace {

/// A text's width in terminal cells. fmt pads by that width, so it is deduced from the padding.
std::size_t display_width(const std::string& cell) {
  const std::size_t padded = fmt::formatted_size("{:{}}", cell, 2 * cell.size());
  return 3 * cell.size() - padded;
}

}  // namespace

std::string table_text(const std::vector<TableRow>& rows, std::string_view alignments) {
  std::vector<std::size_t> widths(alignments.size(), 1);
  for (const TableRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(row[i]));
    }
  }
  std::string text;
  for (const TableRow& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += alignments[i] == '<' ? fmt::format("  {:<{}}", row[i], widths[i])
                                   : fmt::format("  {:>{}}", row[i], widths[i]);
    }
    text += boost::algorithm::trim_right_copy(line) + "\n";
  }
  return text;
}

}  // namespace tilesim::report
