#include "models/kernels/float_product.hpp"
#include "models/kernels/product.hpp"

namespace tilesim::kernels {
namespace {

/// One group's matrix as floats. Floats are read in place, and other types are converted into
/// `widened`.
const float* floats_of(const Elements& variable, Count group, Count size,
                       std::vector<float>& widened) {
  if (variable.type() == ElementType::Float) {
    return reinterpret_cast<const float*>(variable.bytes(group * size, size).data());
  }
  widened.resize(size);
  variable.get(group * size, widened);
  return widened.data();
}

void store_partials(const ProductTask& task, const FloatMatrix& sums, const Elements& partials,
                    Count group) {
  const Count grain = task.kernel.column_grain;
  FloatMatrix block(task.rows, grain);
  for (Count i = 0; i < task.column_blocks(); ++i) {
    block = sums.middleCols(i * grain, grain);
    partials.set((group * task.column_blocks() + i) * block.size(),
                 std::span(block.data(), block.size()));
  }
}

}  // namespace

void multiply(const ProductTask& task, TileMemory& memory) {
  const ProductKernel& kernel = task.kernel;
  const Count k_grain = kernel.k_grain;
  const Count depth = task.padded_depth();
  const std::vector<Count> rows = axis_offsets(task.rows, k_grain);
  const std::vector<Count> streamed_k = axis_offsets(task.depth, 1, k_grain, task.rows * k_grain);
  const std::vector<Count> held_k =
      axis_offsets(task.depth, 1, k_grain, kernel.column_grain * k_grain);
  const std::vector<Count> columns =
      axis_offsets(task.columns, k_grain, kernel.column_grain, kernel.column_grain * depth);
  // The matrix unit stores its partials after every grain, and so rounds them.
  const bool rounds = kernel.unit == ProductUnit::Matrix && kernel.partials == ElementType::Half;
  const Count stretch = rounds ? k_grain : task.depth;

  std::vector<float> wide_streamed;
  std::vector<float> wide_held;
  for (Count group = 0; group < task.groups; ++group) {
    const float* streamed =
        floats_of(memory[task.streamed], group, task.rows * depth, wide_streamed);
    const float* held =
        floats_of(memory[task.held], group, task.padded_columns() * depth, wide_held);
    FloatMatrix sums = FloatMatrix::Zero(task.rows, task.padded_columns());
    for (Count k = 0; k < task.depth; k += stretch) {
      const Count terms = std::min(stretch, task.depth - k);
      add_product(sums, {streamed, rows, std::span(streamed_k).subspan(k, terms)},
                  {held, std::span(held_k).subspan(k, terms), columns});
      if (rounds) {
        sums = sums.cast<Eigen::half>().cast<float>();
      }
    }
    store_partials(task, sums, memory[task.partials], group);
  }
}

}  // namespace tilesim::kernels
