#include "models/compiler/ops/pointwise.hpp"

#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/pointwise_reference.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

constexpr auto pointwise_op_names = [] {
  using enum kernels::PointwiseFunction;
  return std::to_array<std::pair<kernels::PointwiseFunction, std::string_view>>(
      {{Add, "add"},
       {Sub, "sub"},
       {Mul, "mul"},
       {Div, "div"},
       {ReluGrad, "relu_grad"},
       {GeluGrad, "gelu_grad"},
       {ExactGeluGrad, "gelu_grad"},
       {SiluGrad, "silu_grad"},
       {SigmoidGrad, "sigmoid_grad"},
       {TanhGrad, "tanh_grad"},
       {Max, "max"},
       {Min, "min"},
       {Pow, "pow"},
       {Fmod, "fmod"},
       {Equal, "equal"},
       {Less, "less"},
       {InverseDeviation, "inverse_deviation"},
       {ScaledAdd, "scaled_add"},
       {ScaledSquareAdd, "scaled_square_add"},
       {TrustRatio, "trust_ratio"},
       {Where, "where"},
       {AddProduct, "add_product"},
       {OverRoot, "over_root"},
       {Relu, "relu"},
       {Gelu, "gelu"},
       {Sigmoid, "sigmoid"},
       {Tanh, "tanh"},
       {Exp, "exp"},
       {Sqrt, "sqrt"},
       {Cast, "cast"},
       {Inverse, "inverse"},
       {InverseSqrt, "inverse_sqrt"},
       {Erf, "erf"},
       {ExactGelu, "gelu"},
       {Silu, "silu"},
       {Sin, "sin"},
       {Cos, "cos"},
       {Log, "log"},
       {Abs, "abs"},
       {Floor, "floor"},
       {Ceil, "ceil"},
       {Round, "round"},
       {DropoutScale, "dropout_scale"},
       {Affine, "affine"},
       {Clip, "clip"}});
}();

constexpr TypeRule type_rule_of(kernels::PointwiseFunction function) {
  using enum kernels::PointwiseFunction;
  if (kernels::only_picks(function)) {
    return function == Cast ? TypeRule::AsGiven : TypeRule::Picking;
  }
  const bool takes_integers = function == Add || function == Sub || function == Mul ||
                              function == Div || function == Pow || function == Fmod ||
                              function == Relu || function == Abs;
  return takes_integers ? TypeRule::Arithmetic : TypeRule::Floating;
}

ElementType common_type(ElementType a, ElementType b) {
  if (a != b && !(is_float_or_half(a) && is_float_or_half(b))) {
    throw InputError(fmt::format("its inputs are {} and {}", name_of(a), name_of(b)),
                     "cast one to the other's dtype");
  }
  return a == b ? a : ElementType::Float;
}

/// The type that the function computes in. The condition of `where` does not count.
ElementType working_type(kernels::PointwiseFunction function, const TensorTypes& inputs) {
  using enum kernels::PointwiseFunction;
  if (kernels::is_update(function)) {
    return inputs.front().element;
  }
  if (function == Where && inputs.front().element != ElementType::Bool) {
    throw InputError(fmt::format("its condition is {}", name_of(inputs.front().element)),
                     "cast it to bool");
  }
  const ElementType type =
      common_type(inputs[function == Where ? 1 : 0].element, inputs.back().element);
  if (!kernels::only_picks(function) && !is_integer(type)) {
    require_float_or_half(type);
  }
  return type;
}

/// Makes an update function's op. Its kernel reads and writes only halves and floats, so any other
/// type is cast through float.
SharedOperation make_update(PointwiseAttributes attributes, const TensorTypes& inputs) {
  WorkingTypes types{{}, ElementType::Float};
  for (const TensorType& input : inputs) {
    types.inputs.push_back(is_float_or_half(input.element) ? input.element : ElementType::Float);
  }
  const ElementType first = inputs.front().element;
  const ElementType result =
      attributes.dtype.value_or(is_floating(first) ? first : ElementType::Float);
  if (!is_float_or_half(result)) {
    types.result = result;
    attributes.dtype = ElementType::Float;
  }
  return make_with_casts<Pointwise>(types, attributes, inputs);
}

}  // namespace

Pointwise::Pointwise(PointwiseAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {
  const kernels::PointwiseFunction function = attributes().function;
  for (const TensorType& input : input_types()) {
    m_result.shape = broadcast_with(m_result.shape, input.shape);
  }
  m_result.element = attributes().dtype.value_or(working_type(function, input_types()));
  if (function == kernels::PointwiseFunction::Equal ||
      function == kernels::PointwiseFunction::Less) {
    m_result.element = ElementType::Bool;
  }
}

std::string_view Pointwise::name() const {
  return kernels::row_of(pointwise_op_names, attributes().function);
}

std::string Pointwise::attributes_text() const {
  using enum kernels::PointwiseFunction;
  const auto& [function, constants, dtype, cost_model] = attributes();
  AttributeText text;
  if (function == Clip) {
    text.add("min", constants[0]).add("max", constants[1]);
  } else if (function == ExactGelu || function == ExactGeluGrad) {
    text.add("approximate", false);
  } else {
    text.add_unless("constants", constants, {});
  }
  return text.add("dtype", dtype).add_cost_model(cost_model).text();
}

TensorTypes Pointwise::result_types() const {
  return {m_result};
}

Count Pointwise::flops() const {
  const bool casts = attributes().function == kernels::PointwiseFunction::Cast;
  return is_floating(m_result.element) && !casts ? m_result.elements() : 0;
}

std::vector<Reference> Pointwise::evaluate(Arrays inputs) const {
  return one_result(pointwise_reference(attributes(), m_result, inputs));
}

std::optional<Slicing> Pointwise::slicing(std::size_t input, Count axis) const {
  std::vector<Shape> shapes;
  for (const TensorType& operand : input_types()) {
    shapes.push_back(operand.shape);
  }
  return broadcast_slicing(shapes, m_result.shape, input, axis);
}

SharedOperation make_operation(const PointwiseAttributes& attributes, const TensorTypes& inputs) {
  if (kernels::is_update(attributes.function)) {
    return make_update(attributes, inputs);
  }
  return make_with_casts<Pointwise>(type_rule_of(attributes.function), attributes, inputs);
}

}  // namespace tilesim::compiler
