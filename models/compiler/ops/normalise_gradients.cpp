#include "models/compiler/ops/normalise_gradients.hpp"

#include <cmath>

#include "models/compiler/ops/with_casts.hpp"

namespace tilesim::compiler {

std::string SoftmaxGradient::attributes_text() const {
  return AttributeText()
      .add("axis", attributes().softmax.axis)
      .add_cost_model(attributes().softmax.cost_model)
      .text();
}

Count SoftmaxGradient::flops() const {
  constexpr Count per_element = 4;  // A product, a sum, and a product that is subtracted.
  return input_types().front().elements() * per_element;
}

std::vector<Reference> SoftmaxGradient::evaluate(Arrays inputs) const {
  const TensorType& type = input_types().back();
  Shape lines = type.shape;
  lines[attributes().softmax.axis] = 1;
  const Doubles y = doubles_of(*inputs.front());
  const Doubles products = y * doubles_of(*inputs.back());
  const Doubles sums = repeated_to(summed_to(products, type.shape, lines), lines, type.shape);
  // Where y is near 1, the two terms cancel.
  const Doubles sizes = std::abs(products);
  return one_result(reference_of_steps(type, products - y * sums, sizes.max(), type.element));
}

SharedOperation make_operation(const SoftmaxGradientAttributes& attributes,
                               const TensorTypes& inputs) {
  return make_with_casts<SoftmaxGradient>(TypeRule::Floating, attributes, inputs);
}

std::optional<std::size_t> NormGradient::scale_input() const {
  const std::size_t position = norm().is_centred() ? mean_input + 1 : mean_input;
  return position < input_types().size() ? std::optional(position) : std::nullopt;
}

std::string_view NormGradient::name() const {
  constexpr auto names =
      std::to_array<std::string_view>({"layer_norm_grad", "rms_norm_grad", "batch_norm_grad"});
  return names.at(index(norm().kind));
}

std::string NormGradient::attributes_text() const {
  return AttributeText()
      .add("axis", norm().axis)
      .add("of_input", attributes().of_input)
      .add("of_scale", attributes().of_scale.has_value())
      .add("of_bias", attributes().of_bias.has_value())
      .add_cost_model(norm().cost_model)
      .text();
}

TensorTypes NormGradient::result_types() const {
  TensorTypes types;
  if (attributes().of_input) {
    types.push_back(input_types()[1]);
  }
  for (const std::optional<TensorType>& parameter : {attributes().of_scale, attributes().of_bias}) {
    if (parameter) {
      types.push_back(*parameter);
    }
  }
  return types;
}

Count NormGradient::flops() const {
  const Count centring = norm().is_centred() ? 1 : 0;
  Count per_element = 1 + centring;  // To normalise x again.
  per_element += attributes().of_scale ? 2 : 0;
  per_element += attributes().of_bias ? 1 : 0;
  if (attributes().of_input) {
    constexpr Count through_deviation = 5;  // Three products, a sum and a difference.
    per_element += through_deviation + 2 * centring + (scale_input() ? 1 : 0);
  }
  return input_types().front().elements() * per_element;
}

ElementType NormGradient::coarsest_type() const {
  return input_types()[0].element == ElementType::Half ? ElementType::Half
                                                       : input_types()[1].element;
}

/// The gradient of x. With g = dy * scale, it is (g - mean(g) - whitened * mean(g * whitened)) /
/// deviation.
Reference NormGradient::input_reference(Arrays inputs, const Doubles& whitened) const {
  const Shape groups = norm().statistics_shape(shape());
  const auto mean_of = [&](const Doubles& values) {
    const auto size = static_cast<double>(norm().group_size(shape()));
    return repeated_to(summed_to(values, shape(), groups) / size, groups, shape());
  };
  Doubles g = doubles_of(*inputs[1]);
  if (const std::optional<std::size_t> scale = scale_input()) {
    const Shape aligned = norm().aligned_shape(input_types()[*scale].shape, shape());
    g *= repeated_to(doubles_of(*inputs[*scale]), aligned, shape());
  }
  g *= repeated_to(doubles_of(*inputs[inverse_deviation_input]), groups, shape());
  Doubles gradient = g - whitened * mean_of(g * whitened);
  if (norm().is_centred()) {
    gradient -= mean_of(g);
  }
  return reference_of_steps(input_types()[1], gradient, root_mean_square(g), coarsest_type());
}

Reference NormGradient::parameter_reference(const TensorType& parameter,
                                            const Doubles& terms) const {
  const Doubles sums = summed_to(terms, shape(), norm().aligned_shape(parameter.shape, shape()));
  const double terms_each = static_cast<double>(terms.size()) / static_cast<double>(sums.size());
  return reference_of_steps(parameter, sums, root_mean_square(terms) * std::sqrt(terms_each),
                            coarsest_type());
}

std::vector<Reference> NormGradient::evaluate(Arrays inputs) const {
  const Shape groups = norm().statistics_shape(shape());
  Doubles whitened = doubles_of(*inputs.front());
  if (norm().is_centred()) {
    whitened -= repeated_to(doubles_of(*inputs[mean_input]), groups, shape());
  }
  whitened *= repeated_to(doubles_of(*inputs[inverse_deviation_input]), groups, shape());

  const Doubles dy = doubles_of(*inputs[1]);
  std::vector<Reference> references;
  if (attributes().of_input) {
    references.push_back(input_reference(inputs, whitened));
  }
  if (const std::optional<TensorType>& scale = attributes().of_scale) {
    references.push_back(parameter_reference(*scale, dy * whitened));
  }
  if (const std::optional<TensorType>& bias = attributes().of_bias) {
    references.push_back(parameter_reference(*bias, dy));
  }
  return references;
}

SharedOperation make_operation(const NormGradientAttributes& attributes,
                               const TensorTypes& inputs) {
  return make_with_casts<NormGradient>(TypeRule::Floating, attributes, inputs);
}

}  // namespace tilesim::compiler
