#pragma once

#include "models/compiler/ir/operation.hpp"

namespace tilesim::compiler {

/// By NumPy's rules, if the shapes agree.
std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b);

/// The same, but throws an InputError if they do not.
Shape broadcast_with(const Shape& a, const Shape& b);

/// The slicing of an op whose inputs broadcast to its result. None if this input is broadcast along
/// the axis.
std::optional<Slicing> broadcast_slicing(std::span<const Shape> inputs, const Shape& result,
                                         std::size_t input, Count axis);

}  // namespace tilesim::compiler
