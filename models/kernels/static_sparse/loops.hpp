#pragma once

#include "models/kernels/matrix_mode.hpp"
#include "models/kernels/sparse/loops.hpp"

namespace tilesim::kernels {

inline constexpr Count largest_static_block = 16;

/// A kernel for a sparse product whose pattern is known when compiling. Its partials have the
/// data's type. The figures are cycles on a tile with 8-byte memory ports, as docs/sparse.md
/// tabulates them.
struct StaticKernel {
  ElementType data{};
  Count block = 1;

  /// A worker's loop, for `batch` elements of the batch.
  RowLoop worker_loop(Count batch) const;
  /// The part of that loop's `item` that streams the dense operand, and so scales with the ports'
  /// width.
  Count streaming_cycles(Count batch) const;
  /// The supervisor's loop for a kernel that has blocks, without the time to load them.
  static constexpr RowLoop block_supervisor_loop{.entry = 30, .row = 17, .item = 16};

  /// Whether the partials must be cleared first. The larger float kernels add into them from the
  /// first block on.
  bool clears_partials() const { return data == ElementType::Float && block >= 8; }
  MatrixMode matrix_mode() const { return matrix_mode_of(data, data); }
};

}  // namespace tilesim::kernels
