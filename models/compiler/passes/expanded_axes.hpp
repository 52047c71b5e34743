#pragma once

#include <optional>
#include <vector>

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// An axis of an expanded tensor, or one of the factors into which an axis is split.
struct AxisFactor {
  Count size = 1;
  /// The stride in the row-major source. It is 0 if the elements repeat along this factor.
  Count stride = 0;

  bool repeats() const { return stride == 0; }
  bool operator==(const AxisFactor&) const = default;
};

using AxisFactors = std::vector<AxisFactor>;

/// A description of a tensor that is an `expand` of `source`, followed by any reshapes and
/// transposes. It holds factors and no shape, so a reshape does not change it: [8, 4, 128] and [32,
/// 128] have the same factors.
struct ExpandedAxes {
  ValueId source{};
  AxisFactors factors;  ///< Slowest first. No factor has size 1.

  static ExpandedAxes of(ValueId source, const Shape& from, const Shape& to);

  /// Groups the factors by the axes of a shape. Empty if an axis ends inside a factor and does not
  /// divide it, as in the shape [3, 2] with the factors 2 and 3.
  std::optional<std::vector<AxisFactors>> by_axis(const Shape& shape) const;

  std::optional<ExpandedAxes> transposed(const Shape& shape,
                                         const std::vector<Count>& permutation) const;
};

}  // namespace tilesim::compiler
