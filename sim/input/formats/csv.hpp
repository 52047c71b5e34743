#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "sim/input/settings/field.hpp"

namespace tilesim::input {

struct CsvRow {
  Origin origin;
  std::vector<std::string> cells;  ///< Trimmed, and without the empty ones at the end.
  bool has_separator = false;
  char separator = ',';  ///< The separator of the whole file.

  /// A cell's text, or an empty string past the row's end.
  const std::string& cell(std::size_t column) const;
};

/// A file's rows, without the empty ones. Both lists are empty if no row is a header.
struct CsvTable {
  std::vector<CsvRow> titles;  ///< The rows above the header.
  std::vector<CsvRow> rows;    ///< The header, and the rows below it.
};

/// Reads a CSV file. Its separator is a comma, a semicolon or a tab: whichever splits the header
/// into the most cells.
CsvTable read_csv(const std::filesystem::path& path, const Origin& named_at,
                  const std::function<bool(const CsvRow&)>& is_header);

}  // namespace tilesim::input
