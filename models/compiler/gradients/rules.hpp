#pragma once

#include "models/compiler/gradients/context.hpp"

namespace tilesim::compiler {

/// Gives each input that needs it its gradient; at least one does. It throws an InputError if the
/// op has none.
using GradientRule = void(GradientContext& context);

/// Applies the rule of the context's operation.
GradientRule add_gradients;

/// The operation that a forward op must run if its rule is to be applied. It may have further
/// results, such as a norm's statistics, which the rule reads so as not to work them out again.
SharedOperation for_training(const SharedOperation& operation);

/// Throws the InputError for an operation that has no gradient.
[[noreturn]] void refuse_gradient(const Operation& operation);

// Each is defined in the file of its family.
GradientRule collective_gradients;
GradientRule cross_entropy_gradients;
GradientRule dropout_gradients;
GradientRule gather_gradients;
GradientRule lookup_gradients;
GradientRule matmul_gradients;
GradientRule norm_gradients;
GradientRule pointwise_gradients;
GradientRule reduce_gradients;
GradientRule scatter_gradients;
GradientRule softmax_gradients;
GradientRule sparse_gradients;
GradientRule top_k_gradients;
GradientRule view_gradients;
GradientRule window_gradients;
GradientRule window_gradient_gradients;

}  // namespace tilesim::compiler
