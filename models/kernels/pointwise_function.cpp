#include "models/kernels/pointwise_function.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "models/core/elements.hpp"

namespace tilesim::kernels {
namespace {

// The constants of GELU's approximation by tanh, which PopLibs uses.
constexpr float gelu_slope = 0.7978845608F;  // The root of 2 / pi.
constexpr float gelu_cubic = 0.044715F;

float gelu_gate(float x) {
  return (1 + std::tanh(gelu_slope * x * (1 + gelu_cubic * x * x))) / 2;
}

float gelu_derivative(float x) {
  const float gate = gelu_gate(x);
  return gate + 2 * x * gate * (1 - gate) * gelu_slope * (1 + 3 * gelu_cubic * x * x);
}

float exact_gelu_gate(float x) {
  return std::erfc(-x / std::numbers::sqrt2_v<float>) / 2;
}

float exact_gelu_derivative(float x) {
  constexpr float peak_density = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  return exact_gelu_gate(x) + x * peak_density * std::exp(-x * x / 2);
}

float silu_derivative(float x) {
  const float gate = 1 / (1 + std::exp(-x));
  return gate * (1 + x * (1 - gate));
}

/// An integer power, by repeated squaring. A negative power truncates, as division does.
double integer_power(ElementType type, double base, double exponent) {
  if (exponent < 0 && std::abs(base) != 1) {
    return 0;
  }
  double power = 1;
  for (auto left = static_cast<Count>(std::abs(exponent)); left > 0; left /= 2) {
    if (left % 2 == 1) {
      power = integer_product(type, power, base);
    }
    if (left > 1) {
      base = integer_product(type, base, base);
    }
  }
  return power;
}

/// Applies one of the functions that the C library has.
float apply_elementary(PointwiseFunction function, float a, float b) {
  using enum PointwiseFunction;
  switch (function) {
    case Tanh:
      return std::tanh(a);
    case Exp:
      return std::exp(a);
    case Log:
      return std::log(a);
    case Sqrt:
      return std::sqrt(a);
    case Pow:
      return std::pow(a, b);
    case Fmod:
      return std::fmod(a, b);
    case Erf:
      return std::erf(a);
    case Sin:
      return std::sin(a);
    case Cos:
      return std::cos(a);
    case Abs:
      return std::abs(a);
    case Floor:
      return std::floor(a);
    case Ceil:
      return std::ceil(a);
    case Round:
      return std::nearbyint(a);
    default:
      return a;
  }
}

}  // namespace

double pick(PointwiseFunction function, double a, double b, double c) {
  using enum PointwiseFunction;
  switch (function) {
    case Max:
      return a > b || std::isnan(a) ? a : b;
    case Min:
      return a < b || std::isnan(a) ? a : b;
    case Equal:
      return a == b ? 1 : 0;
    case Less:
      return a < b ? 1 : 0;
    case Where:
      return a != 0 ? b : c;
    case Clip:
      return pick(Min, pick(Max, a, b, 0), c, 0);
    default:
      return a;
  }
}

float apply_to_floats(PointwiseFunction function, float a, float b, float c) {
  using enum PointwiseFunction;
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
    case ReluGrad:
      return a > 0 ? b : 0;
    case GeluGrad:
      return gelu_derivative(a) * b;
    case ExactGeluGrad:
      return exact_gelu_derivative(a) * b;
    case SiluGrad:
      return silu_derivative(a) * b;
    case SigmoidGrad:
      return a * (1 - a) * b;
    case TanhGrad:
      return (1 - a * a) * b;
    case Relu:
      return a < 0 ? 0 : a;
    case Gelu:
      return a * gelu_gate(a);
    case Sigmoid:
      return 1 / (1 + std::exp(-a));
    case Silu:
      return a / (1 + std::exp(-a));
    case ExactGelu:
      return a * exact_gelu_gate(a);
    case Inverse:
      return 1 / a;
    case InverseDeviation:
      return 1 / std::sqrt(std::max(a - b * b, 0.0F) + c);
    case InverseSqrt:
      return 1 / std::sqrt(a + b);
    default:
      return apply_elementary(function, a, b);
  }
}

float apply_update(PointwiseFunction function, const std::array<double, 2>& constants, float x,
                   float y, float z) {
  using enum PointwiseFunction;
  const auto c0 = static_cast<float>(constants[0]);
  const auto c1 = static_cast<float>(constants[1]);
  switch (function) {
    case ScaledAdd:
      return c0 * x + c1 * y;
    case ScaledSquareAdd:
      return c0 * x + c1 * y * y;
    case AddProduct:
      return c0 * x + c1 * y * z;
    case OverRoot:
      return x == 0 ? 0 : x / (std::sqrt(y) + z);
    case TrustRatio:
      return x > 0 && y > 0 ? std::sqrt(x / y) : 1;
    default:
      return c0 * x + c1;
  }
}

double integer_product(ElementType type, double a, double b) {
  const auto low_bits = [](double value) {
    return static_cast<std::uint32_t>(static_cast<Count>(value));
  };
  return rounded(type, is_64_bit(type) ? a * b : low_bits(a) * low_bits(b));
}

double apply_to_integers(PointwiseFunction function, ElementType type, double a, double b) {
  using enum PointwiseFunction;
  switch (function) {
    case Add:
      return a + b;
    case Sub:
      return a - b;
    case Mul:
      return integer_product(type, a, b);
    case Pow:
      return integer_power(type, a, b);
    case Div:
      return b == 0 ? 0 : (a - std::fmod(a, b)) / b;
    case Fmod:
      return b == 0 ? 0 : std::fmod(a, b);
    case Relu:
      return std::max(a, 0.0);
    case Abs:
      return std::abs(a);
    default:
      return a;
  }
}

}  // namespace tilesim::kernels
