#include <utility>

#include <Eigen/Core>

#include "models/vertices/product.hpp"

namespace tilesim {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Visits a matrix's blocks in the order in which a variable holds them: by rows, then columns.
template <class Visit>
void for_each_block_row(Matrix& matrix, Count block_rows, Count block_columns, const Visit& visit) {
  for (Count top = 0; top < matrix.rows(); top += block_rows) {
    for (Count left = 0; left < matrix.cols(); left += block_columns) {
      for (Count row = top; row < top + block_rows; ++row) {
        visit(std::span(&matrix(row, left), block_columns));
      }
    }
  }
}

/// Fills the matrix from `next` on, and moves that past it.
void read_blocks(const Elements& from, Count& next, Matrix& matrix, Count block_rows,
                 Count block_columns) {
  for_each_block_row(matrix, block_rows, block_columns, [&](std::span<float> row) {
    from.get(std::exchange(next, next + block_columns), row);
  });
}

}  // namespace

void multiply(const ProductTask& task, TileMemory& memory) {
  const ProductKernel& kernel = task.kernel;
  Matrix streamed(task.rows, task.padded_depth());
  Matrix held(task.padded_columns(), task.padded_depth());
  Matrix partials(task.rows, task.padded_columns());
  // The matrix unit stores its partials after every grain, and so rounds them.
  const bool rounds = kernel.unit == ProductUnit::Matrix && kernel.partials == ElementType::Half;
  const Count stretch = rounds ? kernel.k_grain : task.depth;

  const Elements output = memory[task.partials];
  Count next_streamed = 0;
  Count next_held = 0;
  Count next_partial = 0;
  for (Count group = 0; group < task.groups; ++group) {
    read_blocks(memory[task.streamed], next_streamed, streamed, task.rows, kernel.k_grain);
    read_blocks(memory[task.held], next_held, held, kernel.column_grain, kernel.k_grain);
    partials.setZero();
    for (Count k = 0; k < task.depth; k += stretch) {
      const Count depth = std::min(stretch, task.depth - k);
      partials.leftCols(task.columns).noalias() +=
          streamed.middleCols(k, depth) * held.block(0, k, task.columns, depth).transpose();
      if (rounds) {
        partials = partials.cast<Eigen::half>().cast<float>();
      }
    }
    for_each_block_row(partials, task.rows, kernel.column_grain, [&](std::span<float> row) {
      for (const float value : row) {
        output.set(next_partial++, value);
      }
    });
  }
}

}  // namespace tilesim
