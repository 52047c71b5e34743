#pragma once

#include <cstdint>

#include "models/core/count.hpp"

namespace tilesim {

enum class PointwiseFunction : std::uint8_t {
  // Of two operands.
  Add,
  Sub,
  Mul,
  Div,
  ReluGrad,  ///< Of x and dy.
  GeluGrad,
  // Of one.
  Relu,
  Gelu,
  Sigmoid,
  Tanh,
  Exp,
  Sqrt,
  Cast,
  Inverse,
  InverseSqrt,  ///< Of the operand plus a constant.
};

constexpr Count operand_count(PointwiseFunction function) {
  return function < PointwiseFunction::Relu ? 2 : 1;
}

/// As a tile computes it, in single precision.
float apply_to_floats(PointwiseFunction function, float a, float b);

/// Division truncates, and gives 0 for a divisor of 0. The caller wraps the result to 32 bits.
Count apply_to_integers(PointwiseFunction function, Count a, Count b);

}  // namespace tilesim
