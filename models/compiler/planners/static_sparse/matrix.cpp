#include "models/compiler/planners/static_sparse/matrix.hpp"

#include <algorithm>
#include <span>

namespace tilesim::compiler::static_sparse {
namespace {

/// Lists the lines that have entries, the pruned ones last. Returns how many are not pruned.
Count list_lines(std::span<const Count> sizes, Count entries, std::vector<Count>& lines) {
  constexpr Count pruning_divisor = 10;
  for (Count line = 0; line < std::ssize(sizes); ++line) {
    if (sizes[line] > 0) {
      lines.push_back(line);
    }
  }
  const auto pruned = std::ranges::stable_partition(lines, [&](Count line) {
    return pruning_divisor * sizes[line] * std::ssize(sizes) > entries;
  });
  return pruned.begin() - lines.begin();
}

}  // namespace

Matrix::Matrix(const sparse::Pattern& given) : pattern(given), entries_before{0} {
  std::vector<Count> row_sizes(pattern.rows());
  std::vector<Count> column_sizes(all_columns());
  for (Count row = 0; row < pattern.rows(); ++row) {
    const Interval entries = pattern.entries_of(row);
    row_sizes[row] = entries.size();
    for (Count entry = entries.begin; entry < entries.end; ++entry) {
      ++column_sizes[column_of(row, entry)];
    }
  }
  unpruned_rows = list_lines(row_sizes, pattern.entries(), rows);
  unpruned_columns = list_lines(column_sizes, pattern.entries(), columns);
  for (const Count column : columns) {
    entries_before.push_back(entries_before.back() + column_sizes[column]);
  }
}

double Matrix::density() const {
  const Count places = unpruned_rows * unpruned_columns;
  return static_cast<double>(std::min(pattern.entries(), places)) / static_cast<double>(places);
}

}  // namespace tilesim::compiler::static_sparse
