#include "models/compiler/ops/pointwise.hpp"

#include <cmath>

#include "models/compiler/ops/dropout.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

compiler::PointwiseAttributes read_pointwise(const Field& op, kernels::PointwiseFunction function) {
  using enum kernels::PointwiseFunction;
  compiler::PointwiseAttributes attributes{function};
  if (function == Clip) {
    const auto bound = [&](const char* key, double otherwise) {
      return op.find(key) ? op.find(key)->number() : otherwise;
    };
    attributes.constants = {bound("min", -HUGE_VAL), bound("max", HUGE_VAL)};
  } else if (op.find("approximate") && !read_flag(op, "approximate")) {
    attributes.function = ExactGelu;
  } else if (function == Cast) {
    attributes.dtype = op.require("dtype", "name the type to cast to").element_type();
  }
  return attributes;
}

OpKind pointwise_kind(kernels::PointwiseFunction function, std::string_view name, Words keys = {}) {
  const auto read = [function](const Field& op, const ReadContext& context) {
    compiler::PointwiseAttributes attributes = read_pointwise(op, function);
    attributes.cost_model = read_cost_model_or_vendor(op, context.defaults);
    return operation_at(op, attributes, context);
  };
  keys.emplace_back("cost_model");
  return {.name = name,
          .keys = std::move(keys),
          .input_count = {kernels::operand_count(function), kernels::operand_count(function)},
          .read = read};
}

compiler::SharedOperation read_dropout(const Field& op, const ReadContext& context) {
  const Field rate = op.require("rate", "give the share to drop, as in rate: 0.1");
  if (rate.number(0, 1) == 1) {
    rate.refuse("a rate of 1 would drop everything", "use at least 0, and less than 1");
  }
  return operation_at(op, compiler::DropoutAttributes{rate.number()}, context);
}

}  // namespace

std::vector<OpKind> pointwise_kinds() {
  using enum kernels::PointwiseFunction;
  return {pointwise_kind(Add, "add"),
          pointwise_kind(Sub, "sub"),
          pointwise_kind(Mul, "mul"),
          pointwise_kind(Div, "div"),
          pointwise_kind(Relu, "relu"),
          pointwise_kind(Gelu, "gelu", {"approximate"}),
          pointwise_kind(Erf, "erf"),
          pointwise_kind(Pow, "pow"),
          pointwise_kind(Max, "max"),
          pointwise_kind(Min, "min"),
          pointwise_kind(Clip, "clip", {"min", "max"}),
          pointwise_kind(Equal, "equal"),
          pointwise_kind(Less, "less"),
          pointwise_kind(Where, "where"),
          pointwise_kind(Sigmoid, "sigmoid"),
          pointwise_kind(Tanh, "tanh"),
          pointwise_kind(Exp, "exp"),
          pointwise_kind(Sqrt, "sqrt"),
          pointwise_kind(Silu, "silu"),
          pointwise_kind(Sin, "sin"),
          pointwise_kind(Cos, "cos"),
          pointwise_kind(Log, "log"),
          pointwise_kind(Abs, "abs"),
          pointwise_kind(Floor, "floor"),
          pointwise_kind(Ceil, "ceil"),
          pointwise_kind(Round, "round"),
          pointwise_kind(Fmod, "fmod"),
          pointwise_kind(ReluGrad, "relu_grad"),
          pointwise_kind(GeluGrad, "gelu_grad"),
          pointwise_kind(Cast, "cast", {"dtype"}),
          {.name = "dropout", .keys = {"rate"}, .input_count = {1, 1}, .read = read_dropout}};
}

}  // namespace tilesim::input
