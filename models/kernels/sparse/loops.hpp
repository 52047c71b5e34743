#pragma once

#include <array>
#include <string_view>

#include "models/core/element_type.hpp"
#include "models/kernels/matrix_mode.hpp"
#include "models/machine/machine.hpp"
#include "models/program/work.hpp"

namespace tilesim::kernels {

/// PopLibs's eight kernels for a bucket. The first four are for 1x1 blocks.
enum class SparseMethod : std::uint8_t {
  Forward,
  GradA,      ///< The input gradient, from separate meta-info for the transposed pattern.
  Transpose,  ///< The input gradient, from the forward pass's meta-info.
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

/// A kernel and its types. The functions below give its cycles on a tile with 8-byte memory ports,
/// as docs/sparse.md tabulates them.
struct SparseKernel {
  SparseMethod method{};
  ElementType data{};
  ElementType partials{};
  Count block = 1;
  Count units = 0;  ///< The number of matrix units that its types can use.

  static Count units_for(ElementType partials, const TileParameters& tile);

  /// The number of passes per block. A 16 x 16 block needs two on 8 units.
  Count passes() const;
  MatrixMode matrix_mode() const { return matrix_mode_of(data, partials); }
};

struct SupervisorLoop {
  Count entry = 0;
  Count subgroup = 0;  ///< The cycles for each subgroup that it processes, without the local sync.
};
SupervisorLoop supervisor_loop(SparseMethod method);

/// A worker's cycles: to start, for each row, and for each entry.
struct RowLoop {
  Count entry = 0;
  Count row = 0;
  Count item = 0;

  Count cycles(Count rows, Count entries) const { return entry + rows * row + entries * item; }
};

/// A worker's cycles to clear its share of the partials, in addition to the stores.
inline constexpr Count clearing_bundles = 12;

/// The work of clearing `bytes` of partials.
WorkPhase clearing(Bytes bytes, Count workers);

/// A worker's loop for `batch` elements of the batch, as PopLibs's planner estimates it.
/// GradWAmpBlock has `gradient_amp_cycles` instead.
RowLoop planned_loop(const SparseKernel& kernel, Count batch);
/// The same loop, counted from the assembly's instructions. It differs for larger batches.
RowLoop executed_loop(const SparseKernel& kernel, Count batch);

/// The supervisor's cycles for each block of a product, in addition to loading it.
Count block_launch_cycles(const SparseKernel& kernel);
/// The worker cycles of a block product that load the dense operand, per block and batch element.
Count block_streaming_cycles(const SparseKernel& kernel);

/// The cycles of GradWAmpBlock, which loads and launches once for each block and batch grain.
struct GradientAmpCycles {
  Count supervisor = 0;
  Count worker = 0;
};
GradientAmpCycles gradient_amp_cycles(const SparseKernel& kernel, Count rows, Count blocks,
                                      Count batch_grains, bool launches_twice);

}  // namespace tilesim::kernels
