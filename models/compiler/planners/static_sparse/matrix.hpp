#pragma once

#include <vector>

#include "models/compiler/ops/sparse_pattern.hpp"

/// A sparse layer whose pattern is known when compiling. Rows, columns and entries count blocks.
namespace tilesim::compiler::static_sparse {

/// A pattern, with its rows and columns in the order in which they are dealt to tiles. Those with
/// at most a tenth of the mean number of entries are *pruned*: they come last, and the planner
/// leaves them out of its statistics. Groups make one matrix, with their own along its diagonal.
struct Matrix {
  explicit Matrix(const sparse::Pattern& given);

  const sparse::Pattern& pattern;
  std::vector<Count> rows;     ///< Those that have entries.
  std::vector<Count> columns;  ///< The same.
  Count unpruned_rows = 0;
  Count unpruned_columns = 0;
  /// By position in `columns`: the entries of the columns before. The last item is all the entries.
  std::vector<Count> entries_before;

  Count all_columns() const { return pattern.groups * pattern.columns; }
  Count column_of(Count row, Count entry) const {
    return row / pattern.rows_per_group() * pattern.columns + pattern.column_of[entry];
  }
  /// The entries over the unpruned rows and columns.
  double density() const;
};

}  // namespace tilesim::compiler::static_sparse
