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

/// An array's elements as doubles, in row-major order.
std::vector<double> elements_of(const Array& array);

/// An array of the given elements, each rounded to the type.
Array array_from(const TensorType& type, std::span<const double> elements);

/// The relative error that one op may have from rounding in a type.
double tolerance_of(ElementType type);

/// The tolerance for a sum of `terms` products. It grows if the partials are halves, which are
/// rounded after every addition.
double tolerance_of_sum(ElementType type, ElementType partials, double terms);

/// The root mean square of the finite elements.
double root_mean_square(const Array& values);

/// A reference's values, each moved at random by about as much as the op's rounding would move it.
Array with_rounding_noise(Reference reference, RandomKey key);

/// The largest error of any element. Two equal infinities count as no error, and so do two NaNs.
double largest_error(const Array& values, const Reference& reference);

/// Like `largest_error`, but over the elements that are finite in both.
double largest_finite_error(const Array& values, const Reference& reference);

}  // namespace tilesim::compiler
