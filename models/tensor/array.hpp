#pragma once

#include <cstddef>
#include <vector>

#include "models/core/elements.hpp"
#include "models/core/random.hpp"
#include "models/tensor/box.hpp"

namespace tilesim {

/// A tensor's values outside the machine, row-major and stored in their own type.
class Array {
 public:
  /// An array of zeros.
  explicit Array(TensorType type) : m_type(std::move(type)), m_bytes(m_type.bytes().count()) {}

  static Array filled(TensorType type, double value);

  /// Random values: uniform in [-reach, reach) for floating types, in [-8, 8] for signed integers,
  /// and in [0, 16] for unsigned ones.
  static Array random(TensorType type, RandomKey key, double reach = 1);

  const TensorType& type() const { return m_type; }
  Count size() const { return std::ssize(m_bytes) / size_of(m_type.element); }

  double get(Count position) const {
    return load_element(m_type.element, &m_bytes[position * size_of(m_type.element)]);
  }
  void set(Count position, double value) {
    store_element(m_type.element, &m_bytes[position * size_of(m_type.element)], value);
  }

  /// Copies an element of an array of the same type bit for bit, so no 64-bit integer is rounded.
  void copy_element(Count position, const Array& from, Count from_position);

  std::span<const std::byte> bytes() const { return m_bytes; }
  std::span<std::byte> bytes() { return m_bytes; }

 private:
  TensorType m_type;
  std::vector<std::byte> m_bytes;
};

/// A copy of an array in another element type.
Array converted(const Array& values, ElementType type);

/// `part_of` copies a box out of an array, and `paste` copies one in.
Array part_of(const Array& whole, const Box& box);
void paste(const Array& part, const Box& box, Array& whole);

struct NamedArray {
  std::string name;
  Array values;
};

/// The bound of uniform random weights that preserve the variance of their inputs (LeCun
/// initialisation).
double initial_weight_bound(double terms_per_output);

}  // namespace tilesim
