#include "models/vertices/float_product.hpp"

#include <array>

#include "models/core/count.hpp"

namespace tilesim {
namespace {

// A patch of sums fills twelve of AVX2's sixteen registers.
constexpr Count patch_rows = 6;
constexpr Count patch_columns = 16;

using Patch = std::array<std::array<float, patch_columns>, patch_rows>;
using PatchRows = std::array<const float*, patch_rows>;
using Panel = Eigen::Matrix<float, Eigen::Dynamic, patch_columns, Eigen::RowMajor>;

// The loader picks a clone before ThreadSanitizer is ready for the code that it has instrumented.
#if defined(__x86_64__) && !defined(TILESIM_THREAD_SANITIZER)
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
Patch patch_of_product(const PatchRows& rows, const float* panel, Count depth) {
  Patch sums{};
  for (Count k = 0; k < depth; ++k) {
#pragma GCC unroll patch_rows
    for (Count row = 0; row < patch_rows; ++row) {
      const float factor = rows[row][k];
#pragma omp simd
      for (Count column = 0; column < patch_columns; ++column) {
        sums[row][column] += factor * panel[k * patch_columns + column];
      }
    }
  }
  return sums;
}

}  // namespace

void add_product(Eigen::Ref<FloatMatrix> sums, const Eigen::Ref<const FloatMatrix>& left,
                 const Eigen::Ref<const FloatMatrix>& right) {
  Panel panel = Panel::Zero(right.rows(), patch_columns);
  for (Count first = 0; first < sums.cols(); first += patch_columns) {
    const Count width = std::min<Count>(patch_columns, sums.cols() - first);
    panel.leftCols(width) = right.middleCols(first, width);
    for (Count top = 0; top < sums.rows(); top += patch_rows) {
      // A ragged patch repeats its last row, and keeps only what is real.
      const Count height = std::min<Count>(patch_rows, sums.rows() - top);
      PatchRows rows{};
      for (Count row = 0; row < patch_rows; ++row) {
        rows[row] = left.row(top + std::min(row, height - 1)).data();
      }
      const Patch patch = patch_of_product(rows, panel.data(), right.rows());
      for (Count row = 0; row < height; ++row) {
        sums.row(top + row).segment(first, width) +=
            Eigen::RowVectorXf::Map(patch[row].data(), width);
      }
    }
  }
}

}  // namespace tilesim
