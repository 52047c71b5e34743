#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/compiler/planners/static_sparse/partition.hpp"

namespace tilesim::compiler::static_sparse {

struct Entry {
  std::int32_t row = 0;
  std::int32_t column = 0;
  std::int32_t in_pattern = 0;  ///< Its position among the pattern's entries.
};

/// The entries in the order in which their values are stored: band by band, and within a band row
/// by row.
std::vector<Entry> entries_by_band(const Matrix& matrix, std::span<const Band> bands);

/// The run of a band's entries that one tile takes. It may begin and end inside a row.
struct Share {
  Count tile = 0;  ///< The tile's number, counted from the first tile of its part.
  Interval entries;
  std::vector<Count> rows{};       ///< The rows that it touches, in the order of its entries.
  std::vector<Count> row_sizes{};  ///< The number of its entries in each of those rows.
  std::vector<Count> columns{};    ///< The columns that it uses, ascending.
};

/// Deals the entries to the tiles of one part. Tiles that get none are left out.
std::vector<Share> shares_of(std::span<const Entry> entries, std::span<const Band> bands,
                             Count tiles, Count all_columns);

}  // namespace tilesim::compiler::static_sparse
