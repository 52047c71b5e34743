#pragma once

#include <span>

#include "models/tensor/array.hpp"

namespace tilesim {

/// What a tensor should hold, by plain arithmetic in double precision, and how near the tiles must
/// come. An element's error is its distance over the larger of its size and `magnitude`.
struct Reference {
  Array values;
  double magnitude = 0;  ///< The size of the terms behind an element, which cancelling may hide.
  double tolerance = 0;
};

using References = std::span<const Reference* const>;

/// The tolerance of an op's result: its inputs', and its own rounding in its coarsest type.
double tolerance_after(References inputs, ElementType coarsest);

/// The largest error of any element. Equal infinities agree, and so do two that are no number.
double largest_error(const Array& values, const Reference& reference);

}  // namespace tilesim
