#include "models/kernels/float_product.hpp"

#include <array>

namespace tilesim::kernels {
namespace {

// The size of a block of sums, chosen to fill twelve of AVX2's sixteen registers.
constexpr Count block_rows = 6;
constexpr Count block_columns = 16;

using SumBlock = std::array<std::array<float, block_columns>, block_rows>;
using BlockRows = std::array<const float*, block_rows>;

// The function is not cloned under ThreadSanitizer, since the loader would pick a clone before the
// sanitizer has started.
#if defined(__x86_64__) && !defined(TILESIM_THREAD_SANITIZER)
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
SumBlock block_of_product(const BlockRows& rows, std::span<const Count> terms, const float* panel) {
  SumBlock sums{};
  for (Count k = 0; k < std::ssize(terms); ++k) {
#pragma GCC unroll block_rows
    for (Count row = 0; row < block_rows; ++row) {
      const float factor = rows[row][terms[k]];
#pragma omp simd
      for (Count column = 0; column < block_columns; ++column) {
        sums[row][column] += factor * panel[k * block_columns + column];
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
      panel[k * block_columns + column] = values[right.rows[k]];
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
  std::vector<float> panel(right.rows.size() * block_columns);
  for (Count first = 0; first < column_count; first += block_columns) {
    const Count width = std::min(block_columns, column_count - first);
    fill_panel(panel, right, first, width);
    for (Count top = 0; top < row_count; top += block_rows) {
      // A partial block repeats its last row, and the extra sums are discarded.
      const Count height = std::min(block_rows, row_count - top);
      BlockRows rows{};
      for (Count row = 0; row < block_rows; ++row) {
        rows[row] = left.data + left.rows[top + std::min(row, height - 1)];
      }
      const SumBlock block = block_of_product(rows, left.columns, panel.data());
      for (Count row = 0; row < height; ++row) {
        sums.row(top + row).segment(first, width) +=
            Eigen::RowVectorXf::Map(block[row].data(), width);
      }
    }
  }
}

void add_product(FloatMatrix& sums, const FloatMatrix& left, const FloatMatrix& right) {
  add_product(
      sums, {left.data(), axis_offsets(left.rows(), left.cols()), axis_offsets(left.cols(), 1)},
      {right.data(), axis_offsets(right.rows(), right.cols()), axis_offsets(right.cols(), 1)});
}

}  // namespace tilesim::kernels
