#include "models/compiler/ops/normalise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

/// These ops pass over each element this many times, before any scale and bias.
constexpr Count normalising_steps = 5;
/// Without a mean to find and to subtract.
constexpr Count uncentred_steps = 3;

/// Lets `edit` change each line along the axis in turn, and returns all the values.
template <class Edit>
std::vector<double> edit_lines(const Array& input, Count axis, const Edit& edit) {
  const Shape& shape = input.type().shape;
  std::vector<double> values = broadcast_values(input, shape);
  const std::vector<Count> strides = row_major_strides(shape);
  Shape starts = shape;
  starts[axis] = 1;
  std::vector<double> line(shape[axis]);
  for_each_position(starts, strides, [&](Count start) {
    for (Count i = 0; i < shape[axis]; ++i) {
      line[i] = values[start + i * strides[axis]];
    }
    edit(line);
    for (Count i = 0; i < shape[axis]; ++i) {
      values[start + i * strides[axis]] = line[i];
    }
  });
  return values;
}

/// The tolerance is doubled, since the tiles round after each step and the reference only once.
std::vector<Reference> normalised_reference(const TensorType& type, std::span<const double> values,
                                            double magnitude) {
  Reference result{Array(type), magnitude, 2 * allowance_of(type.element)};
  for (Count i = 0; i < std::ssize(values); ++i) {
    result.values.set(i, values[i]);
  }
  return one_result(std::move(result));
}

}  // namespace

Softmax::Softmax(SoftmaxAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {
  require_float_or_half(input_types().front().element);
}

std::string Softmax::attributes_text() const {
  return AttributeText()
      .add("axis", attributes().axis)
      .add_unless("stable", attributes().is_stable, true)
      .add_unless("cost_model", attributes().cost_model, CostModel::Vendor)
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
  const auto edit = [](std::vector<double>& line) {
    const double largest = std::ranges::max(line);
    double sum = 0;
    for (double& value : line) {
      value = std::exp(value - largest);
      sum += value;
    }
    std::ranges::for_each(line, [&](double& value) { value /= sum; });
  };
  return normalised_reference(input_types().front(),
                              edit_lines(*inputs.front(), attributes().axis, edit), 0);
}

SharedOperation make_operation(const SoftmaxAttributes& attributes, const TensorTypes& inputs) {
  return make_with_casts<Softmax>(TypeRule::Floating, attributes, inputs);
}

LayerNorm::LayerNorm(LayerNormAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {
  for (const TensorType& input : input_types()) {
    require_float_or_half(input.element);
  }
  const Shape& shape = input_types().front().shape;
  for (std::size_t i = 1; i < input_types().size(); ++i) {
    if (broadcast_shape(shape, aligned_shape(i)) != shape) {
      throw InputError(fmt::format("its {} has shape {}, which does not fit the input's {}",
                                   i == 1 ? "scale" : "bias", bracketed(input_types()[i].shape),
                                   bracketed(shape)),
                       fmt::format("give it the shape [{}]", length()));
    }
  }
}

Shape LayerNorm::aligned_shape(std::size_t input) const {
  Shape shape = input_types()[input].shape;
  if (shape.size() == 1) {
    shape.resize(input_types().front().shape.size() - attributes().axis, 1);
  }
  return shape;
}

std::string LayerNorm::attributes_text() const {
  return AttributeText()
      .add("axis", attributes().axis)
      .add("epsilon", attributes().epsilon)
      .add_unless("stable", attributes().is_stable, true)
      .add_unless("cost_model", attributes().cost_model, CostModel::Vendor)
      .text();
}

TensorTypes LayerNorm::result_types() const {
  return {input_types().front()};
}

Count LayerNorm::flops() const {
  const Count steps = attributes().is_centred ? normalising_steps : uncentred_steps;
  return input_types().front().elements() * (steps + std::ssize(input_types()) - 1);
}

std::optional<Slicing> LayerNorm::slicing(std::size_t input, Count axis) const {
  if (input > 0 || axis == attributes().axis) {
    return std::nullopt;
  }
  std::vector<Shape> shapes;
  for (std::size_t i = 0; i < input_types().size(); ++i) {
    shapes.push_back(aligned_shape(i));
  }
  return broadcast_slicing(shapes, input_types().front().shape, input, axis);
}

std::vector<Reference> LayerNorm::evaluate(Arrays inputs) const {
  const TensorType& type = input_types().front();
  const auto size = static_cast<double>(length());
  std::vector<double> values =
      edit_lines(*inputs.front(), attributes().axis, [&](std::vector<double>& line) {
        const double mean =
            attributes().is_centred ? std::accumulate(line.begin(), line.end(), 0.0) / size : 0;
        std::ranges::for_each(line, [&](double& value) { value -= mean; });
        const double variance =
            std::inner_product(line.begin(), line.end(), line.begin(), 0.0) / size;
        std::ranges::for_each(
            line, [&](double& value) { value /= std::sqrt(variance + attributes().epsilon); });
      });
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    auto value = values.begin();
    const auto apply = [&](Count position) {
      *value = i == 1 ? *value * inputs[i]->get(position) : *value + inputs[i]->get(position);
      ++value;
    };
    for_each_position(type.shape, broadcast_strides(aligned_shape(i), type.shape.size()), apply);
  }
  return normalised_reference(type, values, inputs.size() > 1 ? root_mean_square(*inputs[1]) : 1);
}

SharedOperation make_operation(const LayerNormAttributes& attributes, const TensorTypes& inputs) {
  return make_with_casts<LayerNorm>(TypeRule::Floating, attributes, inputs);
}

}  // namespace tilesim::compiler
