#pragma once

#include "models/compiler/ops/search_options.hpp"
#include "models/kernels/window.hpp"

namespace tilesim::compiler::conv {

/// The sizes and types of a convolution or a pool. A pool has a group for each channel.
struct Layer {
  kernels::WindowFunction function{};
  Count batch = 1;
  Count groups = 1;
  Count inputs = 1;  ///< Of a group.
  Count outputs = 1;
  std::array<kernels::Slide, 2> slides{};
  ElementType type{};
  ElementType partials{};  ///< Of the matrix kernel.
  KernelOptions options{};

  ElementType result_type() const { return type == ElementType::Fp8 ? ElementType::Half : type; }
  Count taps() const { return checked_product(slides[0].taps, slides[1].taps); }
  bool has_weights() const { return function == kernels::WindowFunction::Convolve; }
};

}  // namespace tilesim::compiler::conv
