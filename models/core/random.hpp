#pragma once

#include <cstdint>
#include <string_view>

#include "models/core/count.hpp"

namespace tilesim {

/// Random numbers as a pure function of a key, the same on every platform and in any order.
class RandomKey {
 public:
  constexpr explicit RandomKey(Count seed) : m_bits(mixed(static_cast<std::uint64_t>(seed))) {}

  constexpr RandomKey with(Count part) const {
    return RandomKey(static_cast<Count>(m_bits + static_cast<std::uint64_t>(part)));
  }

  constexpr RandomKey with(std::string_view name) const {
    RandomKey key = *this;
    for (const char letter : name) {
      key = key.with(static_cast<unsigned char>(letter));
    }
    return key;
  }

  /// A whole number in [0, bound).
  constexpr Count below(Count bound) const {
    return static_cast<Count>(m_bits % static_cast<std::uint64_t>(bound));
  }

  /// A number in [0, 1), made of the top 53 bits.
  constexpr double fraction() const { return static_cast<double>(m_bits >> 11U) * 0x1p-53; }

 private:
  /// SplitMix64 (Steele, Lea and Flood, 2014).
  static constexpr std::uint64_t mixed(std::uint64_t bits) {
    bits += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }

  std::uint64_t m_bits;
};

}  // namespace tilesim
