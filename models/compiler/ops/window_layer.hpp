#pragma once

#include "models/compiler/ops/search_options.hpp"
#include "models/kernels/window.hpp"
#include "models/tensor/shape.hpp"

namespace tilesim::compiler::conv {

/// The sizes and types of a convolution or a pool. A pool has a group for each channel.
struct Layer {
  kernels::WindowFunction function{};
  Count batch = 1;
  Count groups = 1;
  Count inputs = 1;  ///< The input and output channels of one group.
  Count outputs = 1;
  std::array<kernels::Slide, 2> slides{};
  ElementType type{};
  ElementType partials{};  ///< The type of the matrix kernel's partials.
  KernelOptions options{};
  bool is_transposed = false;  ///< The weights are given as [inputs, outputs of a group, ...].

  /// The transposed convolution, which computes the gradient of this one's image from the same
  /// weights.
  Layer transposed() const {
    Layer back = *this;
    std::swap(back.inputs, back.outputs);
    back.slides = {slides[0].transposed(), slides[1].transposed()};
    back.is_transposed = !is_transposed;
    return back;
  }

  /// The input dilation of both axes together: the number of places that each stored pixel stands
  /// for.
  Count spread() const { return slides[0].spread * slides[1].spread; }
  ElementType result_type() const { return type == ElementType::Fp8 ? ElementType::Half : type; }
  /// The pixels in one channel of the image, and the positions in one channel of the result.
  Count pixels() const { return slides[0].input * slides[1].input; }
  Count positions() const { return slides[0].output * slides[1].output; }

  Count taps() const { return checked_product(slides[0].taps, slides[1].taps); }
  bool has_weights() const { return function == kernels::WindowFunction::Convolve; }
};

inline Shape image_shape(const Layer& layer) {
  return {layer.batch, layer.groups * layer.inputs, layer.slides[0].input, layer.slides[1].input};
}

inline TensorType result_of(const Layer& layer) {
  const auto& [down, across] = layer.slides;
  return {{layer.batch, layer.groups * layer.outputs, down.output, across.output},
          layer.result_type()};
}

}  // namespace tilesim::compiler::conv
