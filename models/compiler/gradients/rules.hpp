#pragma once

#include "models/compiler/gradients/context.hpp"

namespace tilesim::compiler {

/// A gradient rule gives a gradient to each input that needs one. It is called only if some input
/// does. It throws an InputError if the op has no gradient.
using GradientRule = void(GradientContext& context);

/// Applies the rule of the context's operation.
GradientRule add_gradients;

/// The form of an operation to run in a forward pass that will be differentiated. It may have extra
/// results, such as a norm's statistics, which save the rule from computing them again.
SharedOperation for_training(const SharedOperation& operation);

/// Throws the InputError for an operation that has no gradient.
[[noreturn]] void refuse_gradient(const Operation& operation);

// The rules. Each is defined in the file of its family of ops.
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
