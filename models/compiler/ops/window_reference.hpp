#pragma once

#include "models/compiler/ops/reference.hpp"
#include "models/compiler/ops/window_layer.hpp"

namespace tilesim::compiler {

/// The reference for a convolution or a pool. The inputs are the image and, for a convolution, the
/// weights and any bias.
Reference window_reference(const conv::Layer& layer, Arrays inputs);

// The references for a convolution's gradients. `dy` is the gradient of its result.

Reference image_gradient_reference(const conv::Layer& layer, const Array& dy, const Array& weights);
Reference weights_gradient_reference(const conv::Layer& layer, const Array& image, const Array& dy);
/// The reference for a pool's gradient. The inputs are dy and, for a max pool, the image.
Reference pool_gradient_reference(const conv::Layer& layer, Arrays inputs);

}  // namespace tilesim::compiler
