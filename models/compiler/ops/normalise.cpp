#include "models/compiler/ops/normalise.hpp"

#include <algorithm>
#include <cmath>

#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

/// The flops per element of a softmax or a norm, without any scale and bias.
constexpr Count normalising_steps = 5;
/// The flops per element of a norm that does not find or subtract a mean.
constexpr Count uncentred_steps = 3;

}  // namespace

Doubles softmax_of(const Array& input, Count axis) {
  const Shape& shape = input.type().shape;
  const std::vector<Count> strides = row_major_strides(shape);
  Shape starts = shape;
  starts[axis] = 1;
  Doubles values = doubles_of(input);
  for_each_position(starts, strides, [&](Count start) {
    const std::slice positions(start, shape[axis], strides[axis]);
    const Doubles line = values[positions];
    const Doubles powers = std::exp(line - line.max());
    values[positions] = powers / powers.sum();
  });
  return values;
}

Softmax::Softmax(SoftmaxAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {
  require_float_or_half(input_types().front().element);
}

std::string Softmax::attributes_text() const {
  return AttributeText()
      .add("axis", attributes().axis)
      .add_unless("stable", attributes().is_stable, true)
      .add_cost_model(attributes().cost_model)
      .text();
}

TensorTypes Softmax::result_types() const {
  return input_types();
}

Count Softmax::flops() const {
  return input_types().front().elements() * normalising_steps;
}

std::optional<Slicing> Softmax::slicing(std::size_t /*input*/, Count axis) const {
  return axis == attributes().axis ? std::nullopt : std::optional(Slicing{{axis}, {axis}});
}

std::vector<Reference> Softmax::evaluate(Arrays inputs) const {
  const TensorType& type = input_types().front();
  return one_result(
      reference_of_steps(type, softmax_of(*inputs.front(), attributes().axis), 0, type.element));
}

SharedOperation make_operation(const SoftmaxAttributes& attributes, const TensorTypes& inputs) {
  return make_with_casts<Softmax>(TypeRule::Floating, attributes, inputs);
}

std::vector<Count> NormAttributes::reduced_axes(const Shape& input) const {
  std::vector<Count> axes;
  for (Count other = 0; other < std::ssize(input); ++other) {
    if (kind == NormKind::Batch ? other != axis : other == axis) {
      axes.push_back(other);
    }
  }
  return axes;
}

Shape NormAttributes::statistics_shape(const Shape& input) const {
  Shape shape = input;
  for (const Count reduced : reduced_axes(input)) {
    shape[reduced] = 1;
  }
  return shape;
}

Count NormAttributes::group_size(const Shape& input) const {
  Count size = 1;
  for (const Count reduced : reduced_axes(input)) {
    size *= input[reduced];
  }
  return size;
}

Shape NormAttributes::aligned_shape(Shape parameter, const Shape& input) const {
  if (parameter.size() == 1) {
    parameter.resize(input.size() - axis, 1);
  }
  return parameter;
}

Norm::Norm(NormAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {
  for (const TensorType& input : input_types()) {
    require_float_or_half(input.element);
  }
  if (attributes().kind == NormKind::Batch && shape().size() < 2) {
    throw InputError(fmt::format("its input has shape {}", bracketed(shape())),
                     "give it the shape [batch, channels, ...]");
  }
  for (std::size_t i = 1; i < input_types().size(); ++i) {
    if (broadcast_shape(shape(), aligned_shape(i)) != shape()) {
      throw InputError(fmt::format("its {} has shape {}, which does not fit the input's {}",
                                   i == 1 ? "scale" : "bias", bracketed(input_types()[i].shape),
                                   bracketed(shape())),
                       fmt::format("give it the shape [{}]", shape()[attributes().axis]));
    }
  }
}

Shape Norm::aligned_shape(std::size_t input) const {
  return attributes().aligned_shape(input_types()[input].shape, shape());
}

std::string_view Norm::name() const {
  constexpr auto names = std::to_array<std::string_view>({"layer_norm", "rms_norm", "batch_norm"});
  return names.at(index(attributes().kind));
}

std::string Norm::attributes_text() const {
  return AttributeText()
      .add("axis", attributes().axis)
      .add("epsilon", attributes().epsilon)
      .add_unless("stable", attributes().is_stable, true)
      .add_cost_model(attributes().cost_model)
      .add_unless("keeps_statistics", attributes().keeps_statistics, false)
      .text();
}

TensorTypes Norm::result_types() const {
  TensorTypes types{input_types().front()};
  if (attributes().keeps_statistics) {
    const TensorType statistic{attributes().statistics_shape(shape()), ElementType::Float};
    types.insert(types.end(), attributes().is_centred() ? 2 : 1, statistic);
  }
  return types;
}

Count Norm::flops() const {
  const Count steps = attributes().is_centred() ? normalising_steps : uncentred_steps;
  return input_types().front().elements() * (steps + std::ssize(input_types()) - 1);
}

std::optional<Slicing> Norm::slicing(std::size_t input, Count axis) const {
  if (input > 0 || std::ranges::count(attributes().reduced_axes(shape()), axis) > 0) {
    return std::nullopt;
  }
  std::vector<Shape> shapes;
  for (std::size_t i = 0; i < input_types().size(); ++i) {
    shapes.push_back(aligned_shape(i));
  }
  std::optional<Slicing> cut = broadcast_slicing(shapes, shape(), input, axis);
  if (cut) {
    cut->result_axes.resize(result_types().size(), axis);
  }
  return cut;
}

std::vector<Reference> Norm::evaluate(Arrays inputs) const {
  const TensorTypes types = result_types();
  const ElementType working = types.front().element;
  const Shape groups = attributes().statistics_shape(shape());
  const auto size = static_cast<double>(attributes().group_size(shape()));
  Doubles values = doubles_of(*inputs.front());
  const Doubles mean = summed_to(values, shape(), groups) / size;
  if (attributes().is_centred()) {
    values -= repeated_to(mean, groups, shape());
  }
  const Doubles variance = summed_to(values * values, shape(), groups) / size;
  const Doubles inverse_deviation = 1.0 / std::sqrt(variance + attributes().epsilon);
  values *= repeated_to(inverse_deviation, groups, shape());
  if (inputs.size() > 1) {
    values *= repeated_to(doubles_of(*inputs[1]), aligned_shape(1), shape());
  }
  if (inputs.size() > 2) {
    values += repeated_to(doubles_of(*inputs[2]), aligned_shape(2), shape());
  }

  const double magnitude = inputs.size() > 1 ? root_mean_square(*inputs[1]) : 1;
  std::vector references = one_result(reference_of_steps(types[0], values, magnitude, working));
  if (types.size() > 1) {
    references.push_back(reference_of_steps(types[1], inverse_deviation, 0, working));
  }
  if (types.size() > 2) {
    references.push_back(
        reference_of_steps(types[2], mean, root_mean_square(*inputs.front()), ElementType::Float));
  }
  return references;
}

SharedOperation make_operation(const NormAttributes& attributes, const TensorTypes& inputs) {
  return make_with_casts<Norm>(TypeRule::Floating, attributes, inputs);
}

}  // namespace tilesim::compiler
