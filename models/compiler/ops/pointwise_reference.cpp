#include "models/compiler/ops/pointwise_reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "models/compiler/ops/broadcast.hpp"

namespace tilesim::compiler {
namespace {

double plain_gelu_gate(double x) {
  constexpr double cubic = 0.044715;
  return (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + cubic * x * x * x))) / 2;
}

double plain_exact_gelu_gate(double x) {
  return (1 + std::erf(x / std::numbers::sqrt2)) / 2;
}

double plain_silu_gate(double x) {
  return (1 + std::tanh(x / 2)) / 2;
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

/// The gradients of activations, and then all the functions above.
double plain_gradient(kernels::PointwiseFunction function, double a, double b, double c) {
  using enum kernels::PointwiseFunction;
  const auto through_gate = [&](double (*gate)(double)) {
    constexpr double nudge = 1e-5;
    return b * (gate(a) + a * (gate(a + nudge) - gate(a - nudge)) / (2 * nudge));
  };
  switch (function) {
    case ReluGrad:
      return a > 0 ? b : 0;
    case GeluGrad:
      return through_gate(plain_gelu_gate);
    case ExactGeluGrad:
      return through_gate(plain_exact_gelu_gate);
    case SiluGrad:
      return through_gate(plain_silu_gate);
    case SigmoidGrad:
      return b * (a - a * a);
    case TanhGrad:
      return b * (1 - a) * (1 + a);
    default:
      return plain_exact_value(function, a, b, c);
  }
}

/// The reference value of a function. It shares no code with the vertex, so that the two can check
/// each other.
double plain_value(kernels::PointwiseFunction function, double a, double b, double c) {
  using enum kernels::PointwiseFunction;
  switch (function) {
    case Add:
      return a + b;
    case Sub:
      return a - b;
    case Mul:
    case DropoutScale:
      return a * b;
    case Div:
      return a / b;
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
      return a * plain_exact_gelu_gate(a);
    case Silu:
      return a * plain_silu_gate(a);
    case Sin:
      return std::sin(a);
    case Cos:
      return std::cos(a);
    case Log:
      return std::log(a);
    default:
      return plain_gradient(function, a, b, c);
  }
}

/// A product or a power of 32-bit integers, with wraparound. It is computed in integers, because it
/// may outgrow a double's 53 bits before it wraps.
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

/// The two terms whose sum is an update function's value: what it keeps of x, and what it adds.
std::pair<double, double> plain_update_terms(const PointwiseAttributes& attributes, double x,
                                             double y, double z) {
  using enum kernels::PointwiseFunction;
  const auto [c0, c1] = attributes.constants;
  switch (attributes.function) {
    case ScaledAdd:
      return {c0 * x, c1 * y};
    case ScaledSquareAdd:
      return {c0 * x, c1 * y * y};
    case AddProduct:
      return {c0 * x, c1 * y * z};
    case OverRoot:
      // The noise that `--check` adds may make a small mean square negative. A NaN would hide the
      // noise's effect, so its absolute value is used.
      return {x == 0 ? 0 : x / (std::sqrt(std::abs(y)) + z), 0};
    case TrustRatio:
      return {std::min(x, y) > 0 ? std::sqrt(x) / std::sqrt(y) : 1, 0};
    default:
      return {c0 * x, c1};
  }
}

Reference update_reference(const PointwiseAttributes& attributes, const TensorType& type,
                           Arrays inputs) {
  const auto operand = [&](std::size_t i) {
    return broadcast_values(*inputs[std::min(i, inputs.size() - 1)], type.shape);
  };
  const std::vector<double> x = operand(0);
  const std::vector<double> y = operand(1);
  const std::vector<double> z = operand(2);
  Reference result{Array(type), 0, tolerance_of(type.element)};
  Array additions({type.shape, ElementType::Float});
  for (Count i = 0; i < std::ssize(x); ++i) {
    const auto [kept, added] = plain_update_terms(attributes, x[i], y[i], z[i]);
    result.values.set(i, kept + added);
    additions.set(i, added);
  }
  // Terms that cancel are of equal size, so the added ones give the magnitude. Squares never
  // cancel, and get none: noise in proportion to the large ones would make a small one negative.
  if (attributes.function != kernels::PointwiseFunction::ScaledSquareAdd) {
    result.magnitude = root_mean_square(additions);
  }
  return result;
}

/// Whether a result may be far smaller than the last operand, while still carrying that operand's
/// rounding error.
bool may_cancel(kernels::PointwiseFunction function) {
  using enum kernels::PointwiseFunction;
  constexpr std::array functions{Add,      Sub,           Gelu,     ExactGelu,   Silu,
                                 GeluGrad, ExactGeluGrad, SiluGrad, SigmoidGrad, TanhGrad};
  return std::ranges::count(functions, function) > 0;
}

}  // namespace

Reference pointwise_reference(const PointwiseAttributes& attributes, const TensorType& type,
                              Arrays inputs) {
  using enum kernels::PointwiseFunction;
  const kernels::PointwiseFunction function = attributes.function;
  if (kernels::is_update(function)) {
    return update_reference(attributes, type, inputs);
  }
  const std::vector<double> a = broadcast_values(*inputs.front(), type.shape);
  const auto operand = [&](std::size_t i) {
    return i < inputs.size() ? broadcast_values(*inputs[i], type.shape)
                             : std::vector(a.size(), attributes.constants.at(i - 1));
  };
  const std::vector<double> b = operand(1);
  const std::vector<double> c = function == Where || function == Clip ? operand(2) : b;
  const bool exact = function == Relu || function == ReluGrad || function == Abs ||
                     (kernels::only_picks(function) && function != Cast);
  Reference result{Array(type), 0, exact ? 0 : tolerance_of(type.element)};
  for (Count i = 0; i < std::ssize(a); ++i) {
    result.values.set(i, is_integer(type.element)
                             ? plain_integer_value(function, type.element, a[i], b[i], c[i])
                             : plain_value(function, a[i], b[i], c[i]));
  }
  if (may_cancel(function)) {
    result.magnitude = root_mean_square(*inputs.back());
  } else if (function == Sin || function == Cos || function == Log) {
    result.magnitude = 1;  // Near a zero, these functions pass on the whole of their input's error.
  }
  return result;
}

}  // namespace tilesim::compiler
