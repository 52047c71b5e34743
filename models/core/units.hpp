#pragma once

#include <compare>
#include <cstdint>
#include <type_traits>

#include "models/core/count.hpp"

namespace tilesim {

/// A whole number of one unit. Units do not mix, and arithmetic that overflows throws.
template <class Unit>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(Count count) : m_count(count) {}

  constexpr Count count() const { return m_count; }

  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }

  friend constexpr Quantity operator+(Quantity a, Quantity b) {
    return Quantity(checked_sum(a.m_count, b.m_count));
  }
  friend constexpr Quantity operator-(Quantity a, Quantity b) {
    return Quantity(checked_difference(a.m_count, b.m_count));
  }
  friend constexpr Quantity operator*(Quantity a, Count times) {
    return Quantity(checked_product(a.m_count, times));
  }
  friend constexpr auto operator<=>(Quantity, Quantity) = default;

 private:
  Count m_count = 0;
};

using Cycles = Quantity<struct CycleUnit>;  ///< Tile clocks.
using Bytes = Quantity<struct ByteUnit>;
using Hertz = Quantity<struct HertzUnit>;
using BytesPerSecond = Quantity<struct ByteRateUnit>;
using Picoseconds = Quantity<struct PicosecondUnit>;

inline constexpr Count picoseconds_per_second = 1'000'000'000'000;

/// The exchange moves whole words, and a store of less than a word rewrites all of it.
inline constexpr Count word_bytes = 4;

/// The width of a vector in the kernels. Their operands are aligned to it.
inline constexpr Count vector_word_bytes = 8;

/// A tile's number on its chip.
enum class TileId : std::int32_t {};

/// The position that an id stands for.
template <class Id>
  requires std::is_enum_v<Id>
constexpr Count index(Id id) {
  return static_cast<Count>(id);
}

/// The id that stands for a position.
template <class Id>
  requires std::is_enum_v<Id>
constexpr Id id_at(Count position) {
  return static_cast<Id>(position);
}

/// Consecutive tiles of one chip, which synchronise together.
struct TileSet {
  TileId first{};
  Count size = 0;

  TileId at(Count position) const { return id_at<TileId>(index(first) + position); }
  bool contains(TileId tile) const {
    return static_cast<std::uint64_t>(index(tile) - index(first)) <
           static_cast<std::uint64_t>(size);
  }
  bool operator==(const TileSet&) const = default;
};

}  // namespace tilesim
