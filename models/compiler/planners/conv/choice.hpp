#pragma once

#include <optional>

#include "models/compiler/ops/window_layer.hpp"
#include "models/kernels/window.hpp"

/// Convolutions and pools: a window that slides over NCHW images.
namespace tilesim::compiler::conv {

using Split = kernels::PerWindowAxis<Count>;

/// A layer that is to be planned, and its op's options for the search.
struct Problem {
  Layer layer;
  SearchOptions search{};
  std::optional<ElementType> partials{};
  Count candidates = 1;  ///< The number of candidates to keep.
  bool has_bias = false;
};

/// How a convolution is reshaped for the windowed kernel. At most one of the two fields is used.
struct Form {
  std::optional<std::size_t> expanded_axis{};  ///< The taps along this axis become input channels.
  Count merged_groups = 1;  ///< This many groups become one, with block-diagonal weights.

  bool operator==(const Form&) const = default;
};

/// All that the planner decides.
struct Choice {
  kernels::WindowKernel kernel;
  Split parts{1, 1, 1, 1, 1, 1};
  Form form{};
  /// The numbers of rounds in which the channels are processed. They divide the channels exactly,
  /// and at most one of the two is above 1.
  Count serial_inputs = 1;
  Count serial_outputs = 1;

  Count rounds() const { return serial_inputs * serial_outputs; }
  /// The number of tiles that need the same part of the weights.
  Count positions() const { return parts.batch * parts.rows * parts.columns; }
  Count tiles() const { return positions() * parts.groups * parts.inputs * parts.outputs; }
  bool operator==(const Choice&) const = default;
};

/// The layer that the kernel sees in each round.
inline Layer round_of(Layer layer, const Choice& choice) {
  if (choice.form.expanded_axis) {
    kernels::Slide& slide = layer.slides.at(*choice.form.expanded_axis);
    layer.inputs *= slide.taps;
    slide = {slide.output, slide.output};
  }
  layer.groups /= choice.form.merged_groups;
  layer.inputs = layer.inputs * choice.form.merged_groups / choice.serial_inputs;
  layer.outputs = layer.outputs * choice.form.merged_groups / choice.serial_outputs;
  return layer;
}

/// The layer's size along each axis, counted in the kernel's grains.
inline Split grains_of(const Layer& layer, const kernels::WindowKernel& kernel) {
  return {layer.batch,
          ceil_div(layer.groups, kernel.group_grain),
          ceil_div(layer.inputs, kernel.input_grain),
          ceil_div(layer.outputs, kernel.output_grain),
          layer.slides[0].output,
          layer.slides[1].output};
}

/// Whether the image's channels fall short of a whole number of the kernel's grains.
inline bool pads_channels(const Layer& layer, const kernels::WindowKernel& kernel) {
  return layer.inputs % kernel.input_grain != 0 || layer.groups % kernel.group_grain != 0;
}

/// Whether an axis is split into parts so thin that every pixel is also in a neighbour's halo. A
/// *halo* is the border of pixels that a part's windows read beyond the part itself.
inline bool is_all_halo(const kernels::Slide& slide, Count parts) {
  return parts > 1 &&
         (slide.output / parts + 1) * slide.stride <= (slide.taps - 1) * slide.dilation + 1;
}

/// Whether the image may be sent from its current layout straight to all the tiles that read it.
/// That is slower if channels are padded, since every reader would have to unpack them. It is also
/// slower if every pixel is in a halo, since the multicasts then overlap and wait for each other.
inline bool may_gather_straight(const Layer& round, const Choice& choice) {
  return choice.rounds() == 1 && !choice.form.expanded_axis &&
         !pads_channels(round, choice.kernel) && !is_all_halo(round.slides[0], choice.parts.rows) &&
         !is_all_halo(round.slides[1], choice.parts.columns);
}

}  // namespace tilesim::compiler::conv
