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
  char separator = ',';  ///< That of the whole file.

  /// Empty past the row's end.
  const std::string& cell(std::size_t column) const;
};

/// A file's rows, without the empty ones. Both lists are empty if no row is a header.
struct CsvTable {
  std::vector<CsvRow> titles;  ///< The rows above the header.
  std::vector<CsvRow> rows;    ///< The header, and the rows below it.
};

/// Commas, semicolons or tabs separate the cells: whichever gives the header most.
CsvTable read_csv(const std::filesystem::path& path, const Origin& named_at,
                  const std::function<bool(const CsvRow&)>& is_header);

}  // namespace tilesim::input
