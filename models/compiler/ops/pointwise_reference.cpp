#include "models/compiler/ops/pointwise_reference.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace tilesim::compiler {
namespace {

double plain_gelu_gate(double x) {
  constexpr double cubic = 0.044715;
  return (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + cubic * x * x * x))) / 2;
}

double plain_pick(kernels::PointwiseFunction function, double a, double b, double c) {
  using enum kernels::PointwiseFunction;
  switch (function) {
    case Max:
      return std::isunordered(a, b) ? a + b : std::max(a, b);
    case Min:
      return std::isunordered(a, b) ? a + b : std::min(a, b);
    case Equal:
      return static_cast<double>(a == b);
    case Less:
      return static_cast<double>(a < b);
    case Where:
      return a == 0 ? c : b;
    case Clip:
      return std::min(std::max(a, b), c);
    default:
      return a;
  }
}

/// The functions whose results need no rounding.
double plain_exact_value(kernels::PointwiseFunction function, double a, double b, double c) {
  using enum kernels::PointwiseFunction;
  switch (function) {
    case Abs:
      return std::max(a, -a);
    case Floor:
      return std::floor(a);
    case Ceil:
      return -std::floor(-a);
    case Round:
      return std::isinf(a) ? a : a - std::remainder(a, 1.0);
    case Fmod:
      return std::fmod(a, b);
    default:
      return plain_pick(function, a, b, c);
  }
}

/// This shares no arithmetic with the vertex, so that the two can check each other.
double plain_value(kernels::PointwiseFunction function, double a, double b, double c) {
  using enum kernels::PointwiseFunction;
  constexpr double nudge = 1e-5;
  switch (function) {
    case Add:
      return a + b;
    case Sub:
      return a - b;
    case Mul:
      return a * b;
    case Div:
      return a / b;
    case ReluGrad:
      return a > 0 ? b : 0;
    case GeluGrad:
      return b * (plain_gelu_gate(a) +
                  a * (plain_gelu_gate(a + nudge) - plain_gelu_gate(a - nudge)) / (2 * nudge));
    case Relu:
      return std::max(a, 0.0);
    case Gelu:
      return a * plain_gelu_gate(a);
    case Sigmoid:
      return 1 / (1 + std::exp(-a));
    case Tanh:
      return std::tanh(a);
    case Exp:
      return std::exp(a);
    case Sqrt:
      return std::sqrt(a);
    case Pow:
      return std::pow(a, b);
    case Erf:
      return std::erf(a);
    case ExactGelu:
      return a * (1 + std::erf(a / std::numbers::sqrt2)) / 2;
    case Silu:
      return a * (1 + std::tanh(a / 2)) / 2;
    case Sin:
      return std::sin(a);
    case Cos:
      return std::cos(a);
    case Log:
      return std::log(a);
    default:
      return plain_exact_value(function, a, b, c);
  }
}

/// Of 32-bit integers, whose products and powers wrap long after they outgrow a double's 53 bits.
double plain_wrapped_value(kernels::PointwiseFunction function, double a, double b) {
  const auto base = static_cast<std::uint32_t>(std::llround(a));
  const auto other = static_cast<std::uint32_t>(std::llround(b));
  if (function == kernels::PointwiseFunction::Mul) {
    return base * other;
  }
  std::uint32_t power = 1;
  for (int bit = std::numeric_limits<std::uint32_t>::digits - 1; bit >= 0; --bit) {
    power *= power * (((other >> bit) & 1U) != 0 ? base : 1);
  }
  return power;
}

double plain_integer_value(kernels::PointwiseFunction function, ElementType type, double a,
                           double b, double c) {
  using enum kernels::PointwiseFunction;
  if (((function == Div || function == Fmod) && b == 0) || (function == Pow && a == 0 && b < 0)) {
    return 0;
  }
  const bool may_wrap = !is_64_bit(type) && (function == Mul || (function == Pow && b > 0));
  return may_wrap ? plain_wrapped_value(function, a, b) : plain_value(function, a, b, c);
}

}  // namespace

Reference pointwise_reference(const PointwiseAttributes& attributes, const TensorType& type,
                              Arrays inputs) {
  using enum kernels::PointwiseFunction;
  const kernels::PointwiseFunction function = attributes.function;
  const std::vector<double> a = broadcast_values(*inputs.front(), type.shape);
  const auto operand = [&](std::size_t i) {
    return i < inputs.size() ? broadcast_values(*inputs[i], type.shape)
                             : std::vector(a.size(), attributes.bounds.at(i - 1));
  };
  const std::vector<double> b = operand(1);
  const std::vector<double> c = function == Where || function == Clip ? operand(2) : b;
  const bool exact = function == Relu || function == ReluGrad || function == Abs ||
                     (kernels::only_picks(function) && function != Cast);
  Reference result{Array(type), 0, exact ? 0 : allowance_of(type.element)};
  for (Count i = 0; i < std::ssize(a); ++i) {
    result.values.set(i, is_integer(type.element)
                             ? plain_integer_value(function, type.element, a[i], b[i], c[i])
                             : plain_value(function, a[i], b[i], c[i]));
  }
  if (function == Add || function == Sub || function == Gelu || function == ExactGelu ||
      function == GeluGrad || function == Silu) {
    result.magnitude = root_mean_square(*inputs.back());
  } else if (function == Sin || function == Cos || function == Log) {
    result.magnitude = 1;  // Near a zero, these pass on their input's error whole.
  }
  return result;
}

}  // namespace tilesim::compiler
