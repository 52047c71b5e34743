#pragma once

#include "models/kernels/window.hpp"

namespace tilesim::kernels {

/// One tile's part of the gradient of a pool. The tile computes some pixels of the image's
/// gradient, and reads every window that touches them. Each variable's axes are: blocks of
/// channels, batch, rows, columns, channels of a block.
struct PoolGradientTask {
  WindowFunction function{};
  ElementType type{};
  std::array<Slide, 2> slides{};  ///< The slides of the forward pool.
  Count planes = 1;               ///< The blocks of channels, times the batch.
  Count block = 1;
  std::array<Interval, 2> pixels{};  ///< The rows and the columns of the result.
  VariableId gradient{};             ///< The gradient of the windows' results, dy.
  VariableId result{};

  // The two fields below are used only for a max pool.
  VariableId image{};    ///< All the pixels of those windows.
  VariableId winners{};  ///< Scratch: for each window, the number of its first largest tap.

  Interval windows(std::size_t axis) const;
  Interval halo(std::size_t axis) const;
};

/// The windows along an axis that may touch some pixels.
Interval windows_touching(const Slide& slide, Interval pixels);
/// The pixels that those windows read.
Interval halo_of(const Slide& slide, Interval pixels);

/// A supervisor vertex. Its workers divide the windows to find the maxima, and then the pixels.
std::unique_ptr<Vertex> make_vertex(const PoolGradientTask& task);

}  // namespace tilesim::kernels
