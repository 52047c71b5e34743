#include "models/kernels/float_product.hpp"

#include <array>

namespace tilesim {
namespace {

// The size of a block of sums, chosen to fill twelve of AVX2's sixteen registers.
constexpr Count patch_rows = 6;
constexpr Count patch_columns = 16;

using Patch = std::array<std::array<float, patch_columns>, patch_rows>;
using PatchRows = std::array<const float*, patch_rows>;

// No clones under ThreadSanitizer: the loader would pick one before the sanitizer has started.
#if defined(__x86_64__) && !defined(TILESIM_THREAD_SANITIZER)
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
Patch patch_of_product(const PatchRows& rows, std::span<const Count> terms, const float* panel) {
  Patch sums{};
  for (Count k = 0; k < std::ssize(terms); ++k) {
#pragma GCC unroll patch_rows
    for (Count row = 0; row < patch_rows; ++row) {
      const float factor = rows[row][terms[k]];
#pragma omp simd
      for (Count column = 0; column < patch_columns; ++column) {
        sums[row][column] += factor * panel[k * patch_columns + column];
      }
    }
  }
  return sums;
}

/// Packs a few columns of a matrix contiguously, row after row.
void fill_panel(std::span<float> panel, const BlockedView& right, Count first, Count width) {
  for (Count column = 0; column < width; ++column) {
    const float* values = right.data + right.columns[first + column];
    for (Count k = 0; k < std::ssize(right.rows); ++k) {
      panel[k * patch_columns + column] = values[right.rows[k]];
    }
  }
}

}  // namespace

std::vector<Count> axis_offsets(Count size, Count stride, Count grain, Count grain_stride) {
  std::vector<Count> offsets(size);
  for (Count i = 0; i < size; ++i) {
    offsets[i] = i < grain ? i * stride : offsets[i - grain] + grain_stride;
  }
  return offsets;
}

void add_product(FloatMatrix& sums, const BlockedView& left, const BlockedView& right) {
  const Count row_count = std::ssize(left.rows);
  const Count column_count = std::ssize(right.columns);
  std::vector<float> panel(right.rows.size() * patch_columns);
  for (Count first = 0; first < column_count; first += patch_columns) {
    const Count width = std::min(patch_columns, column_count - first);
    fill_panel(panel, right, first, width);
    for (Count top = 0; top < row_count; top += patch_rows) {
      // A partial block repeats its last row, and the extra sums are discarded.
      const Count height = std::min(patch_rows, row_count - top);
      PatchRows rows{};
      for (Count row = 0; row < patch_rows; ++row) {
        rows[row] = left.data + left.rows[top + std::min(row, height - 1)];
      }
      const Patch patch = patch_of_product(rows, left.columns, panel.data());
      for (Count row = 0; row < height; ++row) {
        sums.row(top + row).segment(first, width) +=
            Eigen::RowVectorXf::Map(patch[row].data(), width);
      }
    }
  }
}

void add_product(FloatMatrix& sums, const FloatMatrix& left, const FloatMatrix& right) {
  add_product(
      sums, {left.data(), axis_offsets(left.rows(), left.cols()), axis_offsets(left.cols(), 1)},
      {right.data(), axis_offsets(right.rows(), right.cols()), axis_offsets(right.cols(), 1)});
}

}  // namespace tilesim
