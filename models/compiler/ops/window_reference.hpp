#pragma once

#include "models/compiler/ops/reference.hpp"
#include "models/compiler/ops/window_layer.hpp"

namespace tilesim::compiler {

TensorType result_of(const conv::Layer& layer);

/// The inputs are the image and, of a convolution, the weights and any bias.
Reference window_reference(const conv::Layer& layer, Arrays inputs);

}  // namespace tilesim::compiler
