#pragma once

#include "models/ops/reference.hpp"
#include "models/window/choice.hpp"

namespace tilesim {

TensorType result_of(const window::Layer& layer);

/// The inputs are the image and, of a convolution, the weights and any bias.
Reference window_reference(const window::Layer& layer, Arrays inputs);

}  // namespace tilesim
