#pragma once

#include "models/compiler/ops/sparse_pattern.hpp"

namespace tilesim::compiler::static_sparse {

/// Single elements, wherever `has_entry` says so of a row and a column.
template <class HasEntry>
sparse::Pattern pattern_where(Count rows, Count columns, const HasEntry& has_entry) {
  sparse::Pattern pattern{1, columns};
  for (Count row = 0; row < rows; ++row) {
    for (std::int32_t column = 0; column < columns; ++column) {
      if (has_entry(row, Count{column})) {
        pattern.column_of.push_back(column);
      }
    }
    pattern.end_row();
  }
  return pattern;
}

}  // namespace tilesim::compiler::static_sparse
