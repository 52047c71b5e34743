#pragma once

#include <boost/container/small_vector.hpp>

#include "models/tensor/interval.hpp"
#include "models/tensor/shape.hpp"

namespace tilesim {

/// One value per axis, kept off the heap for the usual ranks.
template <class Value>
using PerAxis = boost::container::small_vector<Value, 4>;

/// A block of a tensor's index space. A box of rank 0 holds one element.
using Box = PerAxis<Interval>;

Box whole_box(const Shape& shape);
Count volume(const Box& box);
bool intersects(const Box& a, const Box& b);
Box intersection(const Box& a, const Box& b);

}  // namespace tilesim
