// Activation functions that have attributes, or are made of several ops.
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

Terms gelu(const NodeContext& context) {
  return {context.writer.op("gelu", {context.input(0)},
                            {{"approximate", context.text("approximate") == "tanh"}})};
}

Terms swish(const NodeContext& context) {
  Term x = context.input(0);
  const double alpha = context.real("alpha", 1);
  if (alpha == 1) {
    return {context.op("silu", {x})};
  }
  return {context.op("mul", {x, context.op("sigmoid", {context.with_number("mul", x, alpha)})})};
}

Term negative_part(const NodeContext& context, Term x) {
  return context.op("clip", {x}, {{"max", 0}});
}

Term leaky(const NodeContext& context, Term x, Term slope) {
  return context.op(
      "add", {context.op("relu", {x}), context.op("mul", {negative_part(context, x), slope})});
}

Terms leaky_relu(const NodeContext& context) {
  constexpr double usual_slope = 0.01;
  Term x = context.input(0);
  const double slope = context.real("alpha", usual_slope);
  if (slope > 0 && slope <= 1) {
    return {context.op("max", {context.with_number("mul", x, slope), x})};
  }
  return {leaky(context, x, context.scalar(slope, x))};
}

Terms parametric_relu(const NodeContext& context) {
  return {leaky(context, context.input(0), context.input(1))};
}

/// x where it is positive, and else alpha * (exp(exponent) - 1).
Term exponential_unit(const NodeContext& context, Term x, Term exponent, double alpha) {
  Term tail = context.with_number("sub", context.op("exp", {exponent}), 1);
  return context.op("add", {context.op("relu", {x}),
                            alpha == 1 ? tail : context.with_number("mul", tail, alpha)});
}

Terms elu(const NodeContext& context) {
  Term x = context.input(0);
  return {exponential_unit(context, x, negative_part(context, x), context.real("alpha", 1))};
}

Terms celu(const NodeContext& context) {
  Term x = context.input(0);
  const double alpha = context.real("alpha", 1);
  return {exponential_unit(context, x, context.with_number("div", negative_part(context, x), alpha),
                           alpha)};
}

Terms selu(const NodeContext& context) {
  constexpr double usual_alpha = 1.6732631921768188;
  constexpr double usual_gamma = 1.0507010221481323;
  Term x = context.input(0);
  Term unit =
      exponential_unit(context, x, negative_part(context, x), context.real("alpha", usual_alpha));
  return {context.with_number("mul", unit, context.real("gamma", usual_gamma))};
}

Term hard_gate(const NodeContext& context, double slope, double offset) {
  Term line =
      context.with_number("add", context.with_number("mul", context.input(0), slope), offset);
  return context.op("clip", {line}, {{"min", 0}, {"max", 1}});
}

Terms hard_sigmoid(const NodeContext& context) {
  constexpr double usual_slope = 0.2;
  return {hard_gate(context, context.real("alpha", usual_slope), context.real("beta", 0.5))};
}

Terms hard_swish(const NodeContext& context) {
  constexpr double slope = 1.0 / 6;
  return {context.op("mul", {hard_gate(context, slope, 0.5), context.input(0)})};
}

/// As relu(x) + log(1 + exp(-|x|)), whose power cannot overflow.
Terms softplus(const NodeContext& context) {
  Term x = context.input(0);
  Term small = context.op("exp", {context.with_number("mul", context.op("abs", {x}), -1)});
  return {context.op(
      "add", {context.op("relu", {x}), context.op("log", {context.with_number("add", small, 1)})})};
}

Terms mish(const NodeContext& context) {
  return {context.op("mul", {context.op("tanh", softplus(context)), context.input(0)})};
}

Terms softsign(const NodeContext& context) {
  Term x = context.input(0);
  return {context.op("div", {x, context.with_number("add", context.op("abs", {x}), 1)})};
}

Terms thresholded_relu(const NodeContext& context) {
  Term x = context.input(0);
  Term passes = context.op("less", {context.scalar(context.real("alpha", 1), x), x});
  return {context.op("where", {passes, x, context.scalar(0, x)})};
}

}  // namespace

Rules activation_rules() {
  return {{"Celu", celu},
          {"Elu", elu},
          {"Gelu", gelu},
          {"HardSigmoid", hard_sigmoid},
          {"HardSwish", hard_swish},
          {"LeakyRelu", leaky_relu},
          {"Mish", mish},
          {"PRelu", parametric_relu},
          {"Selu", selu},
          {"Silu", swish},
          {"Softplus", softplus},
          {"Softsign", softsign},
          {"Swish", swish},
          {"ThresholdedRelu", thresholded_relu}};
}

}  // namespace tilesim::input::onnx
