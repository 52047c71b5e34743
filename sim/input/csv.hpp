#pragma once

#include <filesystem>
#include <functional>

#include "models/settings/field.hpp"

namespace tilesim {

struct CsvRow {
  Origin origin;
  std::vector<std::string> cells;  ///< Trimmed, and without the empty ones at the end.
  bool has_separator = false;
};

/// A table's rows from its header on, without the empty ones, or none if no row is a header.
/// Commas, semicolons or tabs part the cells: whichever gives the header most.
std::vector<CsvRow> read_csv(const std::filesystem::path& path, const Origin& named_at,
                             const std::function<bool(const CsvRow&)>& is_header);

}  // namespace tilesim
