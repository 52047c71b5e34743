#pragma once

#include <boost/container/small_vector.hpp>

#include "models/tensor/interval.hpp"
#include "models/tensor/shape.hpp"

namespace tilesim {

/// The highest common rank: that of an image whose channels are in groups.
inline constexpr std::size_t usual_rank = 5;

/// One value per axis, kept off the heap for the usual ranks.
template <class Value>
struct PerAxis : boost::container::small_vector<Value, usual_rank> {
  using boost::container::small_vector<Value, usual_rank>::small_vector;

  // Boost's move may throw, so a vector of pieces would copy them all as it grows.
  PerAxis() = default;
  PerAxis(const PerAxis&) = default;
  PerAxis(PerAxis&&) noexcept = default;
  PerAxis& operator=(const PerAxis&) = default;
  PerAxis& operator=(PerAxis&&) noexcept = default;
  ~PerAxis() = default;
};

/// A block of a tensor's index space. A box of rank 0 holds one element.
using Box = PerAxis<Interval>;

Box whole_box(const Shape& shape);
Count volume(const Box& box);

inline bool intersects(const Box& a, const Box& b) {
  return std::ranges::equal(a, b,
                            [](Interval x, Interval y) { return !intersection(x, y).empty(); });
}

Box intersection(const Box& a, const Box& b);

}  // namespace tilesim
