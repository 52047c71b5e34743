#pragma once

#include <vector>

#include "models/compiler/ops/sparse_pattern.hpp"

/// A sparse layer whose pattern is known when compiling. Rows, columns and entries count blocks.
namespace tilesim::compiler::static_sparse {

/// A pattern, with its rows and columns in the order in which they are dealt to tiles. Rows and
/// columns with at most a tenth of the mean number of entries are *pruned*: they come last, and the
/// planner leaves them out of its statistics. The groups of a layer form one block-diagonal matrix.
struct Matrix {
  explicit Matrix(const sparse::Pattern& given);

  const sparse::Pattern& pattern;
  std::vector<Count> rows;     ///< The rows that have entries.
  std::vector<Count> columns;  ///< The columns that have entries.
  Count unpruned_rows = 0;
  Count unpruned_columns = 0;
  /// For each position in `columns`, the number of entries in the columns before it. The last item
  /// is the total.
  std::vector<Count> entries_before;

  Count all_columns() const { return pattern.groups * pattern.columns; }
  Count column_of(Count row, Count entry) const {
    return row / pattern.rows_per_group() * pattern.columns + pattern.column_of[entry];
  }
  /// The number of entries, divided by the number of places in the unpruned rows and columns.
  double density() const;
};

}  // namespace tilesim::compiler::static_sparse
