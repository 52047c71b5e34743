#pragma once

#include "models/compiler/ops/window_layer.hpp"
#include "models/kernels/window.hpp"

/// Convolutions and pools: a window that slides over NCHW images.
namespace tilesim::compiler::conv {

using Split = kernels::PerWindowAxis<Count>;

/// All that the planner decides.
struct Choice {
  kernels::WindowKernel kernel;
  Split parts{1, 1, 1, 1, 1, 1};

  /// The number of tiles that need the same part of the weights.
  Count positions() const { return parts.batch * parts.rows * parts.columns; }
  Count tiles() const { return positions() * parts.groups * parts.inputs * parts.outputs; }
  bool operator==(const Choice&) const = default;
};

/// The layer's size along each axis, counted in the kernel's grains.
inline Split grains_of(const Layer& layer, const kernels::WindowKernel& kernel) {
  return {layer.batch,
          ceil_div(layer.groups, kernel.group_grain),
          ceil_div(layer.inputs, kernel.input_grain),
          ceil_div(layer.outputs, kernel.output_grain),
          layer.slides[0].output,
          layer.slides[1].output};
}

}  // namespace tilesim::compiler::conv
