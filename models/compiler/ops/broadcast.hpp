#pragma once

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

}  // namespace tilesim::compiler
