#include "models/vertices/float_product.hpp"
#include "models/vertices/product.hpp"

namespace tilesim {
namespace {

/// A matrix, and the same as a variable holds it: block after block, by rows and then columns.
class BlockedMatrix {
 public:
  BlockedMatrix(Count rows, Count columns, Count block_rows, Count block_columns)
      : values(rows, columns),
        m_block_rows(block_rows),
        m_block_columns(block_columns),
        m_stored(rows * columns) {}

  FloatMatrix values;

  /// `number` counts the matrices in the variable.
  void read(const Elements& from, Count number) {
    from.get(number * m_stored.size(), std::span(m_stored.data(), m_stored.size()));
    for_each_block_row([&](float* plain, const float* stored) { copy_row(stored, plain); });
  }

  void write(const Elements& to, Count number) {
    for_each_block_row([&](const float* plain, float* stored) { copy_row(plain, stored); });
    to.set(number * m_stored.size(), std::span(m_stored.data(), m_stored.size()));
  }

 private:
  /// A row is a few vectors long, which is too short to repay a call or Eigen's set-up.
  void copy_row(const float* from, float* to) const {
    using Vector = Eigen::Vector4f;
    Count done = 0;
    for (; done + Vector::SizeAtCompileTime <= m_block_columns; done += Vector::SizeAtCompileTime) {
      Vector::Map(to + done) = Vector::Map(from + done);
    }
    std::copy(from + done, from + m_block_columns, to + done);
  }

  template <class Visit>
  void for_each_block_row(const Visit& visit) {
    float* stored = m_stored.data();
    for (Count top = 0; top < values.rows(); top += m_block_rows) {
      for (Count left = 0; left < values.cols(); left += m_block_columns) {
        for (Count row = top; row < top + m_block_rows; ++row, stored += m_block_columns) {
          visit(&values(row, left), stored);
        }
      }
    }
  }

  Count m_block_rows;
  Count m_block_columns;
  Eigen::VectorXf m_stored;
};

}  // namespace

void multiply(const ProductTask& task, TileMemory& memory) {
  const ProductKernel& kernel = task.kernel;
  BlockedMatrix streamed(task.rows, task.padded_depth(), task.rows, kernel.k_grain);
  BlockedMatrix held(task.padded_columns(), task.padded_depth(), kernel.column_grain,
                     kernel.k_grain);
  BlockedMatrix partials(task.rows, task.padded_columns(), task.rows, kernel.column_grain);
  // The matrix unit stores its partials after every grain, and so rounds them.
  const bool rounds = kernel.unit == ProductUnit::Matrix && kernel.partials == ElementType::Half;
  const Count stretch = rounds ? kernel.k_grain : task.depth;

  for (Count group = 0; group < task.groups; ++group) {
    streamed.read(memory[task.streamed], group);
    held.read(memory[task.held], group);
    FloatMatrix& sums = partials.values;
    sums.setZero();
    for (Count k = 0; k < task.depth; k += stretch) {
      const Count depth = std::min(stretch, task.depth - k);
      add_product(sums.leftCols(task.columns), streamed.values.middleCols(k, depth),
                  held.values.block(0, k, task.columns, depth).transpose());
      if (rounds) {
        sums = sums.cast<Eigen::half>().cast<float>();
      }
    }
    partials.write(memory[task.partials], group);
  }
}

}  // namespace tilesim
