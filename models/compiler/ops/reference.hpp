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

/// The relative error that one op may have from rounding in a type.
double allowance_of(ElementType type);

/// The tolerance for a sum of `terms` products. It grows if the partials are halves, which are
/// rounded after every addition.
double allowance_of_sum(ElementType type, ElementType partials, double terms);

/// The root mean square of the finite elements.
double root_mean_square(const Array& values);

/// A reference's values, each moved at random by about as much as the op's rounding would move it.
Array shaken(Reference reference, RandomKey key);

/// The largest error of any element. Two equal infinities count as no error, and so do two NaNs.
double largest_error(const Array& values, const Reference& reference);

/// Like `largest_error`, but over the elements that are finite in both.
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
