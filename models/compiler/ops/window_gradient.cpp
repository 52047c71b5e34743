#include "models/compiler/ops/window_gradient.hpp"

#include "models/compiler/ops/window_reference.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

void require_four_axes(const TensorTypes& inputs) {
  for (const TensorType& input : inputs) {
    if (input.shape.size() != 4) {
      throw InputError(fmt::format("an input has shape {}", bracketed(input.shape)),
                       "give each the four axes that it has in the forward op");
    }
  }
}

/// The inputs of the op whose gradient this is.
TensorTypes forward_inputs(const WindowGradientAttributes& gradient, const TensorTypes& inputs) {
  require_four_axes(inputs);
  const WindowAttributes& window = gradient.window;
  const auto& [shape, type] = inputs.front();
  const auto image_of = [&](Count channels) {
    return TensorType{{inputs.front().shape[0], channels, gradient.image[0], gradient.image[1]},
                      inputs.front().element};
  };
  if (gradient.of == GradientOf::Weights) {
    const Shape weights{inputs[1].shape[1], shape[1] / window.groups, window.kernel[0],
                        window.kernel[1]};
    return {inputs.front(), {weights, type}};
  }
  if (window.function == kernels::WindowFunction::Convolve) {
    return {image_of(checked_product(inputs[1].shape[1], window.groups)), inputs[1]};
  }
  return {window.function == kernels::WindowFunction::Max ? inputs[1] : image_of(shape[1])};
}

}  // namespace

WindowGradient::WindowGradient(WindowGradientAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)),
      m_forward(attributes().window, forward_inputs(attributes(), input_types())) {
  const Shape& dy = input_types()[is_of_weights() ? 1 : 0].shape;
  if (const Shape result = result_of(forward_layer()).shape; dy != result) {
    throw InputError(
        fmt::format("the gradient has shape {}, but this {} of an image of shape {} gives {}",
                    bracketed(dy), m_forward.name(),
                    bracketed(m_forward.input_types().front().shape), bracketed(result)),
        "give the keys and the sizes of the forward op");
  }
}

std::string_view WindowGradient::name() const {
  if (forward_layer().has_weights()) {
    return is_of_weights() ? "conv_grad_weights" : "conv_grad_input";
  }
  return forward_layer().function == kernels::WindowFunction::Max ? "max_pool_grad"
                                                                  : "avg_pool_grad";
}

std::string WindowGradient::attributes_text() const {
  return text_of(attributes().window).add_unless("image", attributes().image, {}).text();
}

TensorTypes WindowGradient::result_types() const {
  return {m_forward.input_types()[is_of_weights() ? 1 : 0]};
}

std::vector<Reference> WindowGradient::evaluate(Arrays inputs) const {
  const conv::Layer& layer = forward_layer();
  if (!layer.has_weights()) {
    return one_result(pool_gradient_reference(layer, inputs));
  }
  return one_result(is_of_weights() ? weights_gradient_reference(layer, *inputs[0], *inputs[1])
                                    : image_gradient_reference(layer, *inputs[0], *inputs[1]));
}

std::optional<Slicing> WindowGradient::slicing(std::size_t input, Count axis) const {
  Slicing slicing{std::vector<std::optional<Count>>(input_types().size(), 0), {0}};
  if (is_of_weights()) {
    slicing.result_axes = {std::nullopt};
  } else if (forward_layer().has_weights()) {
    slicing.input_axes.back().reset();
  }
  return slicing.input_axes[input] == axis ? std::optional(slicing) : std::nullopt;
}

std::optional<Count> WindowGradient::fan_in(std::size_t input) const {
  const conv::Layer& layer = forward_layer();
  const bool is_weights = input == 1 && layer.has_weights() && !is_of_weights();
  return is_weights ? std::optional(layer.outputs * layer.taps()) : std::nullopt;
}

SharedOperation make_operation(const WindowGradientAttributes& attributes,
                               const TensorTypes& inputs) {
  const bool convolves = attributes.window.function == kernels::WindowFunction::Convolve;
  if (convolves && inputs[0].element == ElementType::Fp8 && inputs[1].element == ElementType::Fp8) {
    const WorkingTypes halves{{ElementType::Half, ElementType::Half}, ElementType::Half};
    return make_with_casts<WindowGradient>(halves, attributes, inputs);
  }
  return make_with_casts<WindowGradient>(convolves ? TypeRule::Product : TypeRule::Floating,
                                         attributes, inputs);
}

}  // namespace tilesim::compiler
