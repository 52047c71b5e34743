#pragma once

#include "models/core/small_vector.hpp"
#include "models/tensor/interval.hpp"
#include "models/tensor/shape.hpp"

namespace tilesim {

/// The highest common rank: that of a batch of images, cut into windows.
inline constexpr std::size_t usual_rank = 6;

/// One value per axis, kept off the heap for the usual ranks.
template <class Value>
using PerAxis = SmallVector<Value, usual_rank>;

/// A block of a tensor's index space. A box of rank 0 holds one element.
using Box = PerAxis<Interval>;

Box whole_box(const Shape& shape);

inline Count volume(const Box& box) {
  Count product = 1;
  for (const Interval& side : box) {
    product *= std::max<Count>(side.size(), 0);
  }
  return product;
}

inline bool intersects(std::span<const Interval> a, std::span<const Interval> b) {
  // Every axis is tested, since the processor cannot predict which one would end the loop.
  bool meet = true;
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    meet &= !intersection(a[axis], b[axis]).empty();
  }
  return meet;
}

inline Box intersection(Box a, const Box& b) {
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    a[axis] = intersection(a[axis], b[axis]);
  }
  return a;
}

}  // namespace tilesim
