#pragma once

#include "models/ops/operation.hpp"
#include "models/window/choice.hpp"

namespace tilesim {

/// A convolution's keys and inputs, or else a pool's.
window::Layer read_window_layer(const Field& op, const OpContext& context, WindowFunction function);

}  // namespace tilesim
