#pragma once

#include <cstdint>
#include <string_view>

#include "models/core/units.hpp"

namespace tilesim {

/// Fp8 has a sign, four exponent bits and three mantissa bits.
enum class ElementType : std::uint8_t { Float, Half, Fp8, Int, Unsigned, Bool };

inline constexpr double largest_half = 65504;

std::string_view name_of(ElementType type);

constexpr Count size_of(ElementType type) {
  switch (type) {
    case ElementType::Half:
      return 2;
    case ElementType::Fp8:
    case ElementType::Bool:
      return 1;
    default:
      return 4;
  }
}

constexpr Bytes bytes_of(ElementType type, Count elements) {
  return Bytes(size_of(type)) * elements;
}

constexpr bool is_float_or_half(ElementType type) {
  return type == ElementType::Float || type == ElementType::Half;
}

constexpr bool is_floating(ElementType type) {
  return is_float_or_half(type) || type == ElementType::Fp8;
}

constexpr Count elements_per_vector(ElementType type) {
  return vector_word_bytes / size_of(type);
}

/// Elements that one vector instruction handles. Integers and booleans have scalar code only.
constexpr Count lanes_of(ElementType type) {
  return is_floating(type) ? elements_per_vector(type) : 1;
}

/// Whether `elements` of the type make a whole number of `unit_bytes`.
constexpr bool fills(ElementType type, Count elements, Count unit_bytes) {
  return elements * size_of(type) % unit_bytes == 0;
}

}  // namespace tilesim
