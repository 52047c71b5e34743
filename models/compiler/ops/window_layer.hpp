#pragma once

#include "models/kernels/window.hpp"

namespace tilesim::conv {

/// The sizes and types of a convolution or a pool. A pool has a group for each channel.
struct Layer {
  WindowFunction function{};
  Count batch = 1;
  Count groups = 1;
  Count inputs = 1;  ///< Of a group.
  Count outputs = 1;
  std::array<Slide, 2> slides{};
  ElementType type{};
  ElementType partials{};  ///< Of the matrix kernel.

  Count taps() const { return checked_product(slides[0].taps, slides[1].taps); }
  bool has_weights() const { return function == WindowFunction::Convolve; }
};

}  // namespace tilesim::conv
