#pragma once

#include <span>
#include <vector>

#include "models/core/random.hpp"
#include "models/tensor/interval.hpp"
#include "models/tensor/sparse_matrix.hpp"

namespace tilesim::compiler::sparse {

/// A sparsity pattern in block compressed sparse row (BSR) form. An *entry* is one stored square
/// block, and rows and columns count blocks.
struct Pattern {
  Count edge = 1;
  Count columns = 0;
  std::vector<Count> row_starts{0};
  std::vector<std::int32_t> column_of{};  ///< Each entry's column. They ascend within a row.
  Count groups = 1;  ///< The number of matrices of equal size whose rows are stacked here.

  Count rows() const { return std::ssize(row_starts) - 1; }
  Count rows_per_group() const { return rows() / groups; }
  Count entries_of_fullest_group() const;
  Count entries() const { return row_starts.back(); }
  Count elements() const { return entries() * edge * edge; }
  Interval entries_of(Count row) const { return {row_starts[row], row_starts[row + 1]}; }
  void end_row() { row_starts.push_back(std::ssize(column_of)); }

  /// Calls `visit` with each stored element's row and column: by entry, and row-major in a block.
  template <class Visit>
  void for_each_element(const Visit& visit) const {
    for (Count row = 0; row < rows(); ++row) {
      for (Count entry = row_starts[row]; entry < row_starts[row + 1]; ++entry) {
        for (Count i = 0; i < edge * edge; ++i) {
          visit(row * edge + i / edge, column_of[entry] * edge + i % edge);
        }
      }
    }
  }
};

struct RandomPattern {
  Count rows = 0;  ///< The rows of one group, in blocks.
  Count columns = 0;
  Count edge = 1;
  Count entries = 0;  ///< The entries of one group.
  double skew = 0;    ///< Row r's share of the entries is proportional to (r + 1)^-skew.
  Count groups = 1;   ///< The number of groups. Each is drawn separately.
};

Pattern random_pattern(const RandomPattern& wanted, RandomKey key);

/// N:M sparsity: each row keeps `kept` of every `group` consecutive columns, at random.
Pattern structured_pattern(Count rows, Count columns, Count kept, Count group, RandomKey key);

/// The blocks that hold any of the matrix's entries. Its sides must be multiples of `edge`.
Pattern pattern_of(const SparseMatrix& matrix, Count edge);

/// The same elements in smaller blocks.
Pattern subdivided(Pattern pattern, Count edge);

/// The matrix's value for each stored element.
std::vector<float> values_of(const SparseMatrix& matrix, const Pattern& pattern);

}  // namespace tilesim::compiler::sparse
