#pragma once

#include <string>
#include <vector>

#include "models/core/element_type.hpp"

namespace tilesim {

using Shape = std::vector<Count>;

/// The number of elements. Throws an InputError if it overflows.
Count element_count(const Shape& shape);

/// The shape without its axes of size 1.
Shape squeezed(const Shape& shape);

/// The distance between neighbours along each axis, when the last axis is the fastest.
std::vector<Count> row_major_strides(const Shape& shape);

/// Throws an InputError for a shape past the limits on rank and size.
void check_limits(const Shape& shape);

struct TensorType {
  Shape shape;
  ElementType element = ElementType::Float;

  Count elements() const { return element_count(shape); }
  Bytes bytes() const { return bytes_of(element, elements()); }
  bool operator==(const TensorType&) const = default;
};

}  // namespace tilesim
