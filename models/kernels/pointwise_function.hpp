#pragma once

#include <array>
#include <cstdint>

#include "models/core/count.hpp"
#include "models/core/element_type.hpp"
#include "models/core/errors.hpp"
#include "models/core/units.hpp"

namespace tilesim::kernels {

enum class PointwiseFunction : std::uint8_t {
  // Functions of two operands.
  Add,
  Sub,
  Mul,
  Div,
  ReluGrad,  ///< The operands are x and dy, here and in the next three.
  GeluGrad,
  ExactGeluGrad,
  SiluGrad,
  SigmoidGrad,  ///< The operands are y and dy, here and in the next.
  TanhGrad,
  Max,
  Min,
  Pow,
  Fmod,  ///< The remainder of a division that truncates.
  Equal,
  Less,
  InverseDeviation,  ///< 1 / √(x - y² + c1), for a mean square x and a mean y.
  ScaledAdd,         ///< c0·x + c1·y, where c0 and c1 are the constants.
  ScaledSquareAdd,   ///< c0·x + c1·y².
  TrustRatio,        ///< √(x / y) if both are positive, or else 1.
  // Functions of three operands.
  Where,
  AddProduct,  ///< c0·x + c1·y·z.
  OverRoot,    ///< x / (√y + z), or 0 where x is 0.
  // Functions of one operand.
  Relu,
  Gelu,
  Sigmoid,
  Tanh,
  Exp,
  Sqrt,
  Cast,
  Inverse,
  InverseSqrt,  ///< 1 / √(x + c0).
  Erf,
  ExactGelu,
  Silu,
  Sin,
  Cos,
  Log,
  Abs,
  Floor,
  Ceil,
  Round,         ///< Rounds to the nearest whole number, with ties to even.
  DropoutScale,  ///< c0·x, in a loop that also draws a random mask.
  Affine,        ///< c0·x + c1.
  Clip,          ///< Clamps x between c0 and c1.
};

constexpr Count operand_count(PointwiseFunction function) {
  if (function < PointwiseFunction::Where) {
    return 2;
  }
  return function < PointwiseFunction::Relu ? 3 : 1;
}

/// Whether a function is an *update function*, as optimisers use. Such a function reads halves and
/// floats in any mix, computes in floats, and by default gives its first operand's type.
constexpr bool is_update(PointwiseFunction function) {
  using enum PointwiseFunction;
  return function == Affine || function == ScaledAdd || function == ScaledSquareAdd ||
         function == AddProduct || function == OverRoot || function == TrustRatio;
}

/// Whether a function only compares or selects values, and so is exact in any type.
constexpr bool only_picks(PointwiseFunction function) {
  using enum PointwiseFunction;
  return function == Max || function == Min || function == Equal || function == Less ||
         function == Where || function == Clip || function == Cast;
}

/// Looks a function up in a table that lists every function in order.
template <class Row, std::size_t size>
Row row_of(const std::array<std::pair<PointwiseFunction, Row>, size>& table,
           PointwiseFunction function) {
  static_assert(size == index(PointwiseFunction::Clip) + 1);
  const auto& [listed, row] = table.at(index(function));
  ensure(listed == function, "a table of pointwise functions is out of order");
  return row;
}

double pick(PointwiseFunction function, double a, double b, double c);

/// Applies a function in single precision, as a tile does.
float apply_to_floats(PointwiseFunction function, float a, float b, float c = 0);

/// Applies a function for which `is_update` holds, in single precision.
float apply_update(PointwiseFunction function, const std::array<double, 2>& constants, float x,
                   float y, float z);

/// Applies a function to integers. Division truncates, and a divisor of 0 gives 0. The result wraps
/// when it is stored.
double apply_to_integers(PointwiseFunction function, ElementType type, double a, double b);

/// Multiplies integers with the type's wraparound. It is exact even past a double's 53 bits.
double integer_product(ElementType type, double a, double b);

}  // namespace tilesim::kernels
