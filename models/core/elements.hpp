#pragma once

#include <cstddef>
#include <cstring>
#include <span>

#include "models/core/element_type.hpp"
#include "models/core/errors.hpp"

namespace tilesim {

template <class Stored>
Stored load_as(const std::byte* address) {
  Stored stored{};
  std::memcpy(static_cast<void*>(&stored), address, sizeof stored);
  return stored;
}

/// Reads one element as a double, which is exact within the range of every element type.
double load_element(ElementType type, const std::byte* address);

/// Reads a built-in C++ number type, as data files store them.
template <class Stored>
double load_number(const std::byte* address) {
  return static_cast<double>(load_as<Stored>(address));
}

/// Writes one element. It rounds to the nearest value of a floating type, and truncates and wraps
/// to an integer type. Throws an InputError for a 64-bit integer outside `range_of` its type.
void store_element(ElementType type, std::byte* address, double value);

/// The value that would be read back after storing `value` in the type.
double rounded(ElementType type, double value);

/// Whether a type can represent a value: exactly if it is an integer type, or else as a finite
/// number.
bool holds(ElementType type, double value);

/// Clamps a finite value to a floating type's range, so that storing it gives no infinity.
double saturated(ElementType type, double value);

/// Typed, bounds-checked access to bytes that something else owns.
class Elements {
 public:
  Elements(ElementType type, std::span<std::byte> bytes)
      : m_type(type), m_bytes(bytes), m_size(std::ssize(bytes) / size_of(type)) {}

  ElementType type() const { return m_type; }
  Count size() const { return m_size; }

  double get(Count position) const { return load_element(m_type, bytes(position, 1).data()); }
  /// Reads or writes consecutive elements of a floating type, from position `first` on.
  void get(Count first, std::span<float> values) const;
  void set(Count first, std::span<const float> values) const;

  void set(Count position, double value) const {
    store_element(m_type, bytes(position, 1).data(), value);
  }

  /// The bytes of `count` consecutive elements.
  std::span<std::byte> bytes(Count first, Count count) const {
    ensure(first >= 0 && first + count <= m_size, "an access lies outside its variable");
    return m_bytes.subspan(first * size_of(m_type), count * size_of(m_type));
  }

 private:
  ElementType m_type;
  std::span<std::byte> m_bytes;
  Count m_size;
};

}  // namespace tilesim
