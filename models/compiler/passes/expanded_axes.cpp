#include "models/compiler/passes/expanded_axes.hpp"

#include <algorithm>

#include "models/compiler/ops/broadcast.hpp"

namespace tilesim::compiler {
namespace {

/// Appends a factor, and merges it with the previous one if possible. Later shapes may then cut the
/// two anywhere.
void append_factor(AxisFactors& factors, const AxisFactor& next) {
  if (!factors.empty() && factors.back().stride == next.stride * next.size) {
    factors.back() = {factors.back().size * next.size, next.stride};
  } else if (next.size > 1) {
    factors.push_back(next);
  }
}

}  // namespace

ExpandedAxes ExpandedAxes::of(ValueId source, const Shape& from, const Shape& to) {
  ExpandedAxes expanded{source, {}};
  const std::vector<Count> strides = broadcast_strides(from, to.size());
  for (std::size_t axis = 0; axis < to.size(); ++axis) {
    append_factor(expanded.factors, {to[axis], strides[axis]});
  }
  return expanded;
}

std::optional<std::vector<AxisFactors>> ExpandedAxes::by_axis(const Shape& shape) const {
  AxisFactors left = factors;
  auto next = left.begin();
  std::vector<AxisFactors> axes;
  for (Count size : shape) {
    AxisFactors& own = axes.emplace_back();
    while (size > 1) {
      const Count taken = std::min(size, next->size);
      if (std::max(size, next->size) % taken != 0) {
        return std::nullopt;
      }
      size /= taken;
      next->size /= taken;
      own.push_back({taken, next->stride * next->size});
      next += next->size == 1 ? 1 : 0;
    }
  }
  return axes;
}

std::optional<ExpandedAxes> ExpandedAxes::transposed(const Shape& shape,
                                                     const std::vector<Count>& permutation) const {
  const std::optional<std::vector<AxisFactors>> axes = by_axis(shape);
  if (!axes) {
    return std::nullopt;
  }
  ExpandedAxes result{source, {}};
  for (const Count axis : permutation) {
    for (const AxisFactor& factor : (*axes)[axis]) {
      append_factor(result.factors, factor);
    }
  }
  return result;
}

}  // namespace tilesim::compiler
