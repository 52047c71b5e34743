#pragma once

#include "models/compiler/ops/operation.hpp"
#include "models/compiler/planners/conv/choice.hpp"

namespace tilesim {

/// A convolution's keys and inputs, or else a pool's.
conv::Layer read_window_layer(const Field& op, const OpContext& context, WindowFunction function);

}  // namespace tilesim
