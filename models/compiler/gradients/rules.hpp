#pragma once

#include "models/compiler/gradients/context.hpp"

namespace tilesim::compiler {

/// Gives each input that needs it its gradient. It throws an InputError if the op has none.
using GradientRule = void(GradientContext& context);

/// Applies the rule of the context's operation.
GradientRule add_gradients;

// Each is defined in the file of its family.

}  // namespace tilesim::compiler
