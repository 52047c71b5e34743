#include "models/compiler/gradients/formula.hpp"
#include "models/compiler/gradients/rules.hpp"
#include "models/compiler/ops/reduce.hpp"
#include "models/compiler/ops/window_gradient.hpp"

namespace tilesim::compiler {
namespace {

using Sides = WindowAttributes::Pair;

Sides sides_of(const TensorType& image) {
  return {image.shape[2], image.shape[3]};
}

/// A convolution's attributes as its gradient ops take them: without the kernel's size and the
/// `plan_rank`.
WindowAttributes shared_attributes(WindowAttributes window) {
  window.kernel = WindowAttributes().kernel;
  window.search.rank = 0;
  return window;
}

WindowGradientAttributes of_image(const WindowAttributes& window, const TensorType& image) {
  return {.window = shared_attributes(window), .image = sides_of(image)};
}

WindowGradientAttributes of_weights(const WindowAttributes& window, const TensorType& weights) {
  WindowGradientAttributes gradient{.window = shared_attributes(window), .of = GradientOf::Weights};
  gradient.window.kernel = sides_of(weights);
  return gradient;
}

void pool_gradients(GradientContext& context, const WindowAttributes& window) {
  WindowGradientAttributes gradient{.window = window};
  gradient.window.search.rank = 0;
  std::vector inputs{context.gradient()};
  if (window.function == kernels::WindowFunction::Max) {
    inputs.push_back(context.input(0));
  } else {
    gradient.image = sides_of(context.input_type(0));
  }
  context.give(0, context.add("grad_input", gradient, inputs));
}

}  // namespace

void window_gradients(GradientContext& context) {
  constexpr std::size_t image_input = 0;
  constexpr std::size_t weights_input = 1;
  constexpr std::size_t bias_input = 2;
  const WindowAttributes& window = context.operation_as<Window>().attributes();
  if (window.function != kernels::WindowFunction::Convolve) {
    pool_gradients(context, window);
    return;
  }
  const ValueId dy = context.gradient();
  give_if_needed(context, image_input, [&] {
    return context.add("grad_input", of_image(window, context.input_type(image_input)),
                       {dy, context.input(weights_input)});
  });
  give_if_needed(context, weights_input, [&] {
    return context.add("grad_weights", of_weights(window, context.input_type(weights_input)),
                       {context.input(image_input), dy});
  });
  if (bias_input < context.input_count()) {
    const ReduceAttributes over_all_but_channels{.dims = {0, 2, 3}};
    give_if_needed(context, bias_input,
                   [&] { return context.add("grad_bias", over_all_but_channels, {dy}); });
  }
}

/// The gradients of a convolution's gradient. A convolution and its two gradients are the
/// derivatives of one sum of products, so the gradients of each are the other two.
void window_gradient_gradients(GradientContext& context) {
  const auto& op = context.operation_as<WindowGradient>();
  if (!op.forward_layer().has_weights()) {
    refuse_gradient(op);
  }
  const WindowAttributes window = shared_attributes(op.attributes().window);
  const ValueId given = context.gradient();
  const auto give = [&](std::size_t input, const auto& attributes, std::size_t place_of_given) {
    if (context.needs(input)) {
      std::vector operands(2, context.input(1 - input));
      operands[place_of_given] = given;
      const bool is_weights = input == 1 && !op.is_of_weights();
      context.give(input,
                   context.add(is_weights ? "grad_weights" : "grad_input", attributes, operands));
    }
  };
  if (op.is_of_weights()) {
    give(0, of_image(window, context.input_type(0)), 1);
    give(1, window, 1);
  } else {
    give(0, window, 0);
    give(1, of_weights(window, context.input_type(1)), 0);
  }
}

}  // namespace tilesim::compiler
