#pragma once

#include <optional>
#include <vector>

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// An axis of an expanded tensor, or one of the factors into which an axis is split.
struct AxisFactor {
  Count size = 1;
  Count stride = 0;  ///< In the source, taken as row-major. 0 if the elements repeat along it.

  bool repeats() const { return stride == 0; }
  bool operator==(const AxisFactor&) const = default;
};

using AxisFactors = std::vector<AxisFactor>;

/// A tensor that is an `expand` of another, seen through any reshapes and transposes. It holds no
/// shape, so a reshape leaves it as it is: [8, 4, 128] and [32, 128] have the same factors.
struct ExpandedAxes {
  ValueId source{};
  AxisFactors factors;  ///< Slowest first. None has size 1.

  static ExpandedAxes of(ValueId source, const Shape& from, const Shape& to);

  /// The factors of each axis of a shape. None if an axis ends inside a factor and does not divide
  /// it, as [3, 2] does with the factors 2 and 3.
  std::optional<std::vector<AxisFactors>> by_axis(const Shape& shape) const;

  std::optional<ExpandedAxes> transposed(const Shape& shape,
                                         const std::vector<Count>& permutation) const;
};

}  // namespace tilesim::compiler
