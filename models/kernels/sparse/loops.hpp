#pragma once

#include <array>
#include <string_view>

#include "models/core/element_type.hpp"
#include "models/machine/machine.hpp"

namespace tilesim {

/// PopLibs's eight ways to work on a bucket. The first four are for single elements.
enum class SparseMethod : std::uint8_t {
  Forward,
  GradA,      ///< On meta-info of its own, which holds the transposed pattern.
  Transpose,  ///< The same product, on the forward meta-info.
  GradW,
  ForwardAmpBlock,
  TransposeAmpBlock,
  GradWBlock,
  GradWAmpBlock,
};
inline constexpr auto sparse_method_names =
    std::to_array<std::string_view>({"Forward", "GradA", "Transpose", "GradW", "ForwardAMPBlock",
                                     "TransposeAMPBlock", "GradWBlock", "GradWAMPBlock"});

constexpr bool is_weight_gradient(SparseMethod method) {
  return method == SparseMethod::GradW || method >= SparseMethod::GradWBlock;
}

/// The loops below are in cycles of a tile with 8-byte ports. docs/sparse.md tabulates them.
struct SparseKernel {
  SparseMethod method{};
  ElementType data{};
  ElementType partials{};
  Count block = 1;
  Count units = 0;  ///< The matrix units that its types can use.

  static Count units_for(ElementType partials, const TileParameters& tile);

  /// A 16 x 16 block needs two passes on 8 units.
  Count passes() const;
  MatrixMode matrix_mode() const;
};

struct SupervisorLoop {
  Count entry = 0;
  Count subgroup = 0;  ///< One of the tile's own cell, without its local sync.
};
SupervisorLoop supervisor_loop(SparseMethod method);

/// A worker's cycles: to start, for each row, and for each entry.
struct RowLoop {
  Count entry = 0;
  Count row = 0;
  Count item = 0;
};

/// For a batch of so many elements, as the vendor's planner has it. Not for GradWAmpBlock.
RowLoop planned_loop(const SparseKernel& kernel, Count batch);
/// The same by the assembly's instructions, which differ for larger batches.
RowLoop executed_loop(const SparseKernel& kernel, Count batch);

/// The supervisor's cycles for each block of a product, beside loading it.
Count block_launch_cycles(const SparseKernel& kernel);
/// Of a product's cycles for each block and batch element, those that demand.
Count block_streaming_cycles(const SparseKernel& kernel);

/// GradWAmpBlock loads and launches for each block and batch grain.
struct GradientAmpCycles {
  Count supervisor = 0;
  Count worker = 0;
};
GradientAmpCycles gradient_amp_cycles(const SparseKernel& kernel, Count rows, Count blocks,
                                      Count batch_grains, bool launches_twice);

}  // namespace tilesim
