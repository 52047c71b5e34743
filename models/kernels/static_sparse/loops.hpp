#pragma once

#include "models/kernels/sparse/loops.hpp"

namespace tilesim::kernels {

inline constexpr Count largest_static_block = 16;

/// A kernel for a sparse product whose pattern is known when compiling. Its partials have the
/// data's type. The figures are cycles on a tile with 8-byte memory ports, as docs/sparse.md
/// tabulates them.
struct StaticKernel {
  ElementType data{};
  Count block = 1;

  /// A worker's loop, for so many elements of the batch.
  RowLoop worker_loop(Count batch) const;
  /// The part of that loop's `item` that streams the dense operand, and so follows the ports'
  /// width.
  Count streaming_cycles(Count batch) const;
  /// The supervisor's loop beside loading blocks, for a kernel that has blocks.
  static constexpr RowLoop block_supervisor_loop{.entry = 30, .row = 17, .item = 16};

  /// The larger float kernels add into their partials from the first block on.
  bool clears_partials() const { return data == ElementType::Float && block >= 8; }
  MatrixMode matrix_mode() const {
    return data == ElementType::Half ? MatrixMode::HalfToHalf : MatrixMode::FloatToFloat;
  }
};

}  // namespace tilesim::kernels
