#pragma once

#include <span>
#include <vector>

#include "models/compiler/ir/operation.hpp"

namespace tilesim::compiler {

/// The references of an op that has a single result.
inline std::vector<Reference> one_result(Reference reference) {
  std::vector<Reference> references;
  references.push_back(std::move(reference));
  return references;
}

/// What one op may lose by rounding in a type.
double allowance_of(ElementType type);

/// The same for a sum of so many products, which half partials round again and again.
double allowance_of_sum(ElementType type, ElementType partials, double terms);

/// Of the finite elements.
double root_mean_square(const Array& values);

/// The values, each moved at random about as far as the op's rounding would.
Array shaken(Reference reference, RandomKey key);

/// The largest error of any element. Equal infinities agree, and so do two that are no number.
double largest_error(const Array& values, const Reference& reference);

/// The same, over the elements that are finite in both.
double largest_finite_error(const Array& values, const Reference& reference);

/// Calls `visit` for each element of `shape` in row-major order, with its position under `strides`.
template <class Visit>
void for_each_position(const Shape& shape, std::span<const Count> strides, const Visit& visit) {
  std::vector<Count> turns(shape.size());
  Count position = 0;
  for (Count left = element_count(shape); left > 0; --left) {
    visit(position);
    for (Count axis = std::ssize(shape) - 1; axis >= 0; --axis) {
      position += strides[axis];
      if (++turns[axis] < shape[axis]) {
        break;
      }
      position -= strides[axis] * shape[axis];
      turns[axis] = 0;
    }
  }
}

/// The strides at which a row-major tensor of one shape is read, when it is broadcast to a rank.
std::vector<Count> broadcast_strides(const Shape& shape, std::size_t rank);

/// An array's values, repeated to fill a shape.
std::vector<double> broadcast_values(const Array& values, const Shape& shape);

}  // namespace tilesim::compiler
