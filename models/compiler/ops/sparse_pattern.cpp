#include "models/compiler/ops/sparse_pattern.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "models/core/parallel.hpp"

namespace tilesim::compiler::sparse {
namespace {

/// The number of entries in each row of a group. Each entry draws its row at random, and a full row
/// passes its excess on to the next.
std::vector<Count> row_sizes(const RandomPattern& wanted, RandomKey key) {
  std::vector<double> running(wanted.rows);
  for (Count row = 0; row < wanted.rows; ++row) {
    running[row] =
        std::pow(static_cast<double>(row + 1), -wanted.skew) + (row > 0 ? running[row - 1] : 0);
  }
  std::vector<Count> sizes(wanted.rows);
  for (Count entry = 0; entry < wanted.entries; ++entry) {
    const double point = key.with(entry).fraction() * running.back();
    const auto row = wanted.skew == 0 ? running.begin() + static_cast<Count>(point)
                                      : std::ranges::lower_bound(running, point);
    ++sizes[row - running.begin()];
  }
  Count excess = 0;
  for (Count turn = 0; turn < 2 * wanted.rows; ++turn) {
    Count& size = sizes[turn % wanted.rows];
    excess += size;
    size = std::min(excess, wanted.columns);
    excess -= size;
  }
  return sizes;
}

/// The row sizes of every group in turn. The first group's do not depend on how many follow it.
std::vector<Count> stacked_row_sizes(const RandomPattern& wanted, RandomKey key) {
  std::vector<Count> sizes = row_sizes(wanted, key);
  for (Count group = 1; group < wanted.groups; ++group) {
    std::ranges::copy(row_sizes(wanted, key.with("group").with(group)), std::back_inserter(sizes));
  }
  return sizes;
}

/// Chooses the columns of these rows' entries, by Floyd's algorithm for sampling without
/// replacement.
void draw_columns(Pattern& pattern, Interval rows, RandomKey key) {
  std::vector<bool> is_taken(pattern.columns);
  for (Count row = rows.begin; row < rows.end; ++row) {
    const Interval entries = pattern.entries_of(row);
    for (Count entry = entries.begin; entry < entries.end; ++entry) {
      const Count bound = pattern.columns - (entries.end - entry);
      const Count drawn = key.with(entry).below(bound + 1);
      const Count column = is_taken[drawn] ? bound : drawn;
      is_taken[column] = true;
      pattern.column_of[entry] = static_cast<std::int32_t>(column);
    }
    const auto columns = std::span(pattern.column_of).subspan(entries.begin, entries.size());
    std::ranges::sort(columns);
    for (const std::int32_t column : columns) {
      is_taken[column] = false;
    }
  }
}

}  // namespace

Count Pattern::entries_of_fullest_group() const {
  Count most = 0;
  for (Count first = 0; first < rows(); first += rows_per_group()) {
    most = std::max(most, row_starts[first + rows_per_group()] - row_starts[first]);
  }
  return most;
}

Pattern random_pattern(const RandomPattern& wanted, RandomKey key) {
  Pattern pattern{.edge = wanted.edge, .columns = wanted.columns, .groups = wanted.groups};
  for (const Count size : stacked_row_sizes(wanted, key.with("rows"))) {
    pattern.row_starts.push_back(pattern.entries() + size);
  }
  pattern.column_of.resize(pattern.entries());
  constexpr Count rows_worth_a_thread = 256;
  for_stretches_in_parallel(pattern.rows(), rows_worth_a_thread, [&](Count begin, Count end) {
    draw_columns(pattern, {begin, end}, key.with("columns"));
  });
  return pattern;
}

Pattern structured_pattern(Count rows, Count columns, Count kept, Count group, RandomKey key) {
  Pattern pattern{1, columns};
  Count wanted = 0;
  for (Count row = 0; row < rows; ++row) {
    for (Count column = 0; column < columns; ++column) {
      const Count left = std::min(group - column % group, columns - column);
      wanted = column % group == 0 ? std::min(kept, left) : wanted;
      if (key.with(row * columns + column).below(left) < wanted) {
        pattern.column_of.push_back(static_cast<std::int32_t>(column));
        --wanted;
      }
    }
    pattern.end_row();
  }
  return pattern;
}

Pattern pattern_of(const SparseMatrix& matrix, Count edge) {
  Pattern pattern{edge, matrix.columns / edge};
  std::vector<std::int32_t>& columns = pattern.column_of;
  auto entry = matrix.entries.begin();
  for (Count row = 0; row < matrix.rows / edge; ++row) {
    for (; entry != matrix.entries.end() && entry->row / edge == row; ++entry) {
      columns.push_back(static_cast<std::int32_t>(entry->column / edge));
    }
    std::sort(columns.begin() + pattern.entries(), columns.end());
    columns.erase(std::unique(columns.begin() + pattern.entries(), columns.end()), columns.end());
    pattern.end_row();
  }
  return pattern;
}

Pattern subdivided(Pattern pattern, Count edge) {
  const Count parts = pattern.edge / edge;
  if (parts == 1) {
    return pattern;
  }
  Pattern finer{.edge = edge, .columns = pattern.columns * parts, .groups = pattern.groups};
  for (Count row = 0; row < pattern.rows() * parts; ++row) {
    const Interval entries = pattern.entries_of(row / parts);
    for (Count i = entries.begin * parts; i < entries.end * parts; ++i) {
      finer.column_of.push_back(
          static_cast<std::int32_t>(pattern.column_of[i / parts] * parts + i % parts));
    }
    finer.end_row();
  }
  return finer;
}

std::vector<float> values_of(const SparseMatrix& matrix, const Pattern& pattern) {
  const Count edge = pattern.edge;
  std::vector<float> values(pattern.elements());
  const auto columns = pattern.column_of.begin();
  for (const auto [row, column, value] : matrix.entries) {
    const Interval entries = pattern.entries_of(row / edge);
    const Count entry =
        std::lower_bound(columns + entries.begin, columns + entries.end, column / edge) - columns;
    values[(entry * edge + row % edge) * edge + column % edge] = value;
  }
  return values;
}

}  // namespace tilesim::compiler::sparse
