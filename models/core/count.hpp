#pragma once

#include <cstdint>

namespace tilesim {

/// A number of things, or a position among them.
using Count = std::int64_t;

/// Throws the InputError for a size that does not fit 64 bits.
[[noreturn]] void throw_overflow();

constexpr Count checked_sum(Count a, Count b) {
  Count sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) {
    throw_overflow();
  }
  return sum;
}

constexpr Count checked_difference(Count a, Count b) {
  Count difference = 0;
  if (__builtin_sub_overflow(a, b, &difference)) {
    throw_overflow();
  }
  return difference;
}

constexpr Count checked_product(Count a, Count b) {
  Count product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    throw_overflow();
  }
  return product;
}

/// Division, rounded up. The dividend must not be negative.
constexpr Count ceil_div(Count dividend, Count divisor) {
  return dividend / divisor + (dividend % divisor != 0 ? 1 : 0);
}

constexpr Count round_up(Count value, Count multiple) {
  return checked_product(ceil_div(value, multiple), multiple);
}

/// value * numerator / denominator, rounded down, with no overflow on the way.
constexpr Count scaled(Count value, Count numerator, Count denominator) {
  // Dividing 128 bits is slow, and seldom needed.
  if (Count product = 0; !__builtin_mul_overflow(value, numerator, &product)) {
    return product / denominator;
  }
  const __int128_t result = static_cast<__int128_t>(value) * numerator / denominator;
  if (result > INT64_MAX) {
    throw_overflow();
  }
  return static_cast<Count>(result);
}

/// Like `scaled`, but rounded up.
constexpr Count scaled_up(Count value, Count numerator, Count denominator) {
  const bool is_exact = static_cast<__int128_t>(value) * numerator % denominator == 0;
  return checked_sum(scaled(value, numerator, denominator), is_exact ? 0 : 1);
}

/// The size of share `index` when `total` things are dealt evenly, the larger shares first.
constexpr Count even_share(Count total, Count shares, Count index) {
  return total / shares + (index < total % shares ? 1 : 0);
}

}  // namespace tilesim
