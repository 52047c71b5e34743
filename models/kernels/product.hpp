#pragma once

#include <memory>
#include <optional>

#include "models/kernels/matrix_mode.hpp"
#include "models/program/vertex.hpp"

namespace tilesim::kernels {

/// The unit on which a product runs. The matrix unit holds a block of weights while rows stream
/// past it. The vector unit forms one dot product after another.
enum class ProductUnit : std::uint8_t { Matrix, Vector };

/// A product's inner loop, and the grains that it takes its operands in.
struct ProductKernel {
  ProductUnit unit{};
  ElementType input{};
  ElementType partials{};
  Count k_grain = 0;
  Count column_grain = 0;
  /// The number of load ports through which the matrix unit takes its weights.
  Count weight_ports = 1;

  /// The kernel for these types. A block of weights has one column for each matrix unit that the
  /// types can use.
  static ProductKernel of(ProductUnit unit, ElementType input, ElementType partials,
                          const TileParameters& tile);

  /// The kernel with half as many columns in a block. It leaves some matrix units idle, but pads
  /// less. Empty unless this kernel has more columns than it can store at the pipeline's pace.
  std::optional<ProductKernel> narrower() const;

  MatrixMode mode() const { return matrix_mode_of(input, partials); }
  bool operator==(const ProductKernel&) const = default;
};

/// One tile's part of a matrix product: `groups` products of [rows, depth] by [depth, columns].
/// With depth padded to A grains and columns to O grains, the variables are laid out as:
///   streamed  [groups][A][rows][k grain]
///   held      [groups][O][A][column grain][k grain]
///   partials  [groups][O][rows][column grain]
/// Padding costs cycles, and is read as zero whatever it holds.
struct ProductTask {
  ProductKernel kernel;
  VariableId streamed{};
  VariableId held{};
  VariableId partials{};
  Count groups = 0;
  Count rows = 0;
  Count depth = 0;
  Count columns = 0;

  Count k_blocks() const { return ceil_div(depth, kernel.k_grain); }
  Count column_blocks() const { return ceil_div(columns, kernel.column_grain); }
  Count padded_depth() const { return k_blocks() * kernel.k_grain; }
  Count padded_columns() const { return column_blocks() * kernel.column_grain; }
};

/// A supervisor vertex, whose workers divide the rows.
std::unique_ptr<Vertex> make_vertex(const ProductTask& task);

/// The vertex's timing, and its arithmetic.
Work product_work(const ProductTask& task, Count workers);
void multiply(const ProductTask& task, TileMemory& memory);

}  // namespace tilesim::kernels
