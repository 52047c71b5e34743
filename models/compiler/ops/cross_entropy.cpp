#include "models/compiler/ops/cross_entropy.hpp"

#include <cmath>

#include "models/compiler/ops/normalise.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

Count label_of(const Array& labels, Count row, Count classes) {
  const auto label = static_cast<Count>(labels.get(row));
  if (label < 0 || label >= classes) {
    throw InputError(fmt::format("label {} is {}, but there are {} classes", row, label, classes),
                     fmt::format("keep the labels from 0 to {}", classes - 1));
  }
  return label;
}

/// Makes an op whose second input is labels. Those keep their type, and the other inputs are cast
/// as for a softmax.
template <class Kind, class Attributes>
SharedOperation make_with_labels(const Attributes& attributes, const TensorTypes& inputs) {
  TensorTypes numbers = inputs;
  numbers.erase(numbers.begin() + 1);
  WorkingTypes types = working_types(TypeRule::Floating, numbers);
  types.inputs.insert(types.inputs.begin() + 1, inputs[1].element);
  return make_with_casts<Kind>(types, attributes, inputs);
}

}  // namespace

CrossEntropy::CrossEntropy(CrossEntropyAttributes given, TensorTypes inputs)
    : OperationOf(given, std::move(inputs)) {
  const TensorType& logits = input_types().front();
  const TensorType& labels = input_types().back();
  require_float_or_half(logits.element);
  if (logits.shape.size() != 2 || logits.elements() == 0) {
    throw InputError(fmt::format("its logits have the shape {}", bracketed(logits.shape)),
                     "reshape them to [n, classes], with a size of 1 or more each");
  }
  if (!is_integer(labels.element)) {
    throw InputError(fmt::format("its labels are {}", name_of(labels.element)),
                     "give them an integer dtype, or cast them");
  }
  if (labels.shape != Shape{logits.shape.front()}) {
    throw InputError(
        fmt::format("its labels have the shape {}", bracketed(labels.shape)),
        fmt::format("make them [{}], with one for each row of logits", logits.shape.front()));
  }
}

std::string CrossEntropy::attributes_text() const {
  return AttributeText()
      .add_cost_model(attributes().cost_model)
      .add_unless("keeps_probabilities", attributes().keeps_probabilities, false)
      .text();
}

TensorTypes CrossEntropy::result_types() const {
  const TensorType& logits = input_types().front();
  TensorTypes types{{input_types().back().shape, logits.element}};
  if (attributes().keeps_probabilities) {
    types.push_back(logits);
  }
  return types;
}

Count CrossEntropy::flops() const {
  constexpr Count to_sum_powers = 4;  // A maximum, a subtraction, an exponential and a sum.
  return input_types().front().elements() *
         (to_sum_powers + (attributes().keeps_probabilities ? 1 : 0));
}

std::optional<Slicing> CrossEntropy::slicing(std::size_t /*input*/, Count axis) const {
  if (axis != 0) {
    return std::nullopt;
  }
  return Slicing{{0, 0}, std::vector<std::optional<Count>>(result_types().size(), 0)};
}

std::vector<Reference> CrossEntropy::evaluate(Arrays inputs) const {
  const TensorType& type = input_types().front();
  const Count classes = type.shape.back();
  const Doubles logits = doubles_of(*inputs.front());
  Doubles losses(type.shape.front());
  for (Count row = 0; row < type.shape.front(); ++row) {
    Doubles line = logits[std::slice(row * classes, classes, 1)];
    line -= line.max();
    losses[row] = std::log(std::exp(line).sum()) - line[label_of(*inputs.back(), row, classes)];
  }
  // The magnitude is 1: a loss near 0 is the logarithm of a sum near 1, and is only as exact as
  // that sum.
  std::vector references =
      one_result(reference_of_steps(result_types().front(), losses, 1, type.element));
  if (attributes().keeps_probabilities) {
    references.push_back(reference_of_steps(type, softmax_of(*inputs.front(), 1), 0, type.element));
  }
  return references;
}

std::string CrossEntropyGradient::attributes_text() const {
  return AttributeText().add_cost_model(attributes().cost_model).text();
}

Count CrossEntropyGradient::flops() const {
  return input_types().front().elements() + input_types().back().elements();
}

std::vector<Reference> CrossEntropyGradient::evaluate(Arrays inputs) const {
  const TensorType& type = input_types().front();
  const Count rows = type.shape.front();
  const Count classes = type.shape.back();
  Doubles gradient = doubles_of(*inputs.front());
  for (Count row = 0; row < rows; ++row) {
    gradient[row * classes + label_of(*inputs[1], row, classes)] -= 1;
  }
  gradient *= repeated_to(doubles_of(*inputs.back()), {rows, 1}, type.shape);
  return one_result(reference_of_steps(type, gradient, 0, type.element));
}

SharedOperation make_operation(const CrossEntropyAttributes& attributes,
                               const TensorTypes& inputs) {
  return make_with_labels<CrossEntropy>(attributes, inputs);
}

SharedOperation make_operation(const CrossEntropyGradientAttributes& attributes,
                               const TensorTypes& inputs) {
  return make_with_labels<CrossEntropyGradient>(attributes, inputs);
}

}  // namespace tilesim::compiler
