// The rules of softmax, the norms and cross-entropy.
#include "models/compiler/gradients/rules.hpp"
#include "models/compiler/ops/cross_entropy.hpp"
#include "models/compiler/ops/normalise_gradients.hpp"
#include "models/compiler/ops/with_casts.hpp"

namespace tilesim::compiler {

SharedOperation for_training(const SharedOperation& operation) {
  if (const auto* norm = operation_as<Norm>(operation)) {
    NormAttributes attributes = norm->attributes();
    attributes.keeps_statistics = true;
    return make_operation(attributes, operation->input_types());
  }
  if (const auto* loss = operation_as<CrossEntropy>(operation)) {
    CrossEntropyAttributes attributes = loss->attributes();
    attributes.keeps_probabilities = true;
    return make_operation(attributes, operation->input_types());
  }
  return operation;
}

void softmax_gradients(GradientContext& context) {
  const SoftmaxGradientAttributes attributes{context.operation_as<Softmax>().attributes()};
  context.give(0, context.add("grad", attributes, {context.result(), context.gradient()}));
}

void norm_gradients(GradientContext& context) {
  constexpr std::size_t scale = 1;
  constexpr std::size_t bias = 2;
  const auto& norm = context.operation_as<Norm>();
  ensure(norm.attributes().keeps_statistics, "a trained norm has not kept its statistics");
  const auto if_needed = [&](std::size_t input) {
    const bool is_needed = input < context.input_count() && context.needs(input);
    return is_needed ? std::optional(norm.input_types()[input]) : std::nullopt;
  };
  const NormGradientAttributes attributes{norm.attributes(), context.needs(0), if_needed(scale),
                                          if_needed(bias)};

  std::vector<ValueId> inputs{context.input(0), context.gradient()};
  for (std::size_t statistic = 1; statistic < norm.result_types().size(); ++statistic) {
    inputs.push_back(context.result(statistic));
  }
  if (attributes.of_input && scale < context.input_count()) {
    inputs.push_back(context.input(scale));
  }
  const std::vector<ValueId> gradients =
      context.add_operation("grad", make_operation(attributes, context.types_of(inputs)), inputs);
  auto gradient = gradients.begin();
  for (std::size_t input = 0; input < context.input_count(); ++input) {
    if (context.needs(input)) {
      context.give(input, *gradient++);
    }
  }
}

void cross_entropy_gradients(GradientContext& context) {
  const CrossEntropyAttributes& loss = context.operation_as<CrossEntropy>().attributes();
  ensure(loss.keeps_probabilities, "a trained cross-entropy has not kept its probabilities");
  context.give(0, context.add("grad", CrossEntropyGradientAttributes{loss.cost_model},
                              {context.result(1), context.input(1), context.gradient()}));
}

}  // namespace tilesim::compiler
