#pragma once

#include "models/core/element_type.hpp"
#include "models/machine/machine.hpp"

namespace tilesim::kernels {

/// The mode in which the matrix unit multiplies inputs of one type into partials of another.
constexpr MatrixMode matrix_mode_of(ElementType input, ElementType partials) {
  if (input == ElementType::Half) {
    return partials == ElementType::Half ? MatrixMode::HalfToHalf : MatrixMode::HalfToFloat;
  }
  return input == ElementType::Fp8 ? MatrixMode::Fp8ToHalf : MatrixMode::FloatToFloat;
}

}  // namespace tilesim::kernels
