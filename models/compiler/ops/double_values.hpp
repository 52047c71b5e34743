#pragma once

#include <valarray>

#include "models/compiler/ir/operation.hpp"

/// Arithmetic on whole tensors in double precision, for the references of softmax and the norms.
namespace tilesim::compiler {

/// A tensor's elements, in row-major order.
using Doubles = std::valarray<double>;

Doubles doubles_of(const Array& array);

/// Repeats values of the shape `from` to fill the shape `to`, by NumPy's rules.
Doubles repeated_to(const Doubles& values, const Shape& from, const Shape& to);

/// The reverse of `repeated_to`: it sums over the axes along which `to` would be repeated.
Doubles summed_to(const Doubles& values, const Shape& from, const Shape& to);

double root_mean_square(const Doubles& values);

/// The reference for a result that the tiles compute in several steps, in the type `working`.
Reference reference_of_steps(const TensorType& type, const Doubles& values, double magnitude,
                             ElementType working);

}  // namespace tilesim::compiler
