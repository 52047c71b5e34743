#pragma once

#include <span>
#include <vector>

#include "models/compiler/ir/operation.hpp"

namespace tilesim::compiler {

/// The shape to which two shapes broadcast, by NumPy's rules. Empty if they do not.
std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b);

/// Like `broadcast_shape`, but throws an InputError if the shapes do not broadcast.
Shape broadcast_with(const Shape& a, const Shape& b);

/// The slicing of an op whose inputs broadcast to its result, if `input` is cut along `axis`. Empty
/// if that input is broadcast along the axis.
std::optional<Slicing> broadcast_slicing(std::span<const Shape> inputs, const Shape& result,
                                         std::size_t input, Count axis);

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
