#pragma once

#include <cstdint>
#include <string_view>

#include "models/core/units.hpp"

namespace tilesim {

enum class ElementType : std::uint8_t {
  Float,
  Half,
  Fp8,  ///< A sign, four exponent bits and three mantissa bits.
  Int,
  Unsigned,
  Bool,
  // A tile can store and cast the rest, but has no arithmetic for them.
  Bfloat16,
  Int8,
  Uint8,
  Int16,
  Uint16,
  Int64,
  Uint64,
};

std::string_view name_of(ElementType type);

constexpr Count size_of(ElementType type) {
  using enum ElementType;
  switch (type) {
    case Fp8:
    case Bool:
    case Int8:
    case Uint8:
      return 1;
    case Half:
    case Bfloat16:
    case Int16:
    case Uint16:
      return 2;
    case Int64:
    case Uint64:
      return 2 * word_bytes;
    default:
      return word_bytes;
  }
}

constexpr Bytes bytes_of(ElementType type, Count elements) {
  return Bytes(size_of(type)) * elements;
}

constexpr bool is_float_or_half(ElementType type) {
  return type == ElementType::Float || type == ElementType::Half;
}

constexpr bool is_floating(ElementType type) {
  return is_float_or_half(type) || type == ElementType::Fp8 || type == ElementType::Bfloat16;
}

constexpr bool is_integer(ElementType type) {
  return !is_floating(type) && type != ElementType::Bool;
}

constexpr bool is_64_bit(ElementType type) {
  return size_of(type) > word_bytes;
}

/// The lowest and highest finite values of a type.
struct ValueRange {
  double lowest;
  double highest;

  bool contains(double value) const { return value >= lowest && value <= highest; }
};

/// The range of a type. Values are simulated as doubles, so the range of a 64-bit integer ends at
/// 2^53, where a double stops being exact.
ValueRange range_of(ElementType type);

/// The type to which two operands are promoted: the narrowest that suits the values of both.
ElementType promoted(ElementType a, ElementType b);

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
