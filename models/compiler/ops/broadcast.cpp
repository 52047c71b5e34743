#include "models/compiler/ops/broadcast.hpp"

#include <fmt/core.h>

#include "models/core/errors.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {

std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b) {
  Shape shape = a.size() > b.size() ? a : b;
  const Shape& shorter = a.size() > b.size() ? b : a;
  for (std::size_t i = 0; i < shorter.size(); ++i) {
    Count& size = shape[shape.size() - shorter.size() + i];
    if (size != shorter[i] && size != 1 && shorter[i] != 1) {
      return std::nullopt;
    }
    size = size == 1 ? shorter[i] : size;
  }
  return shape;
}

Shape broadcast_with(const Shape& a, const Shape& b) {
  const std::optional<Shape> shape = broadcast_shape(a, b);
  if (!shape) {
    throw InputError(fmt::format("shapes {} and {} do not broadcast", bracketed(a), bracketed(b)),
                     "from the last axis back, each pair of sizes must be equal or include a 1");
  }
  return *shape;
}

std::optional<Slicing> broadcast_slicing(std::span<const Shape> inputs, const Shape& result,
                                         std::size_t input, Count axis) {
  const Count from_end = std::ssize(inputs[input]) - axis;
  const Count result_axis = std::ssize(result) - from_end;
  Slicing slicing{{}, {result_axis}};
  for (const Shape& shape : inputs) {
    const Count own = std::ssize(shape) - from_end;
    const bool is_cut = own >= 0 && shape[own] == result[result_axis];
    slicing.input_axes.push_back(is_cut ? std::optional(own) : std::nullopt);
  }
  return slicing.input_axes[input] ? std::optional(slicing) : std::nullopt;
}

std::vector<Count> broadcast_strides(const Shape& shape, std::size_t rank) {
  std::vector<Count> strides = row_major_strides(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    strides[axis] = shape[axis] == 1 ? 0 : strides[axis];
  }
  strides.insert(strides.begin(), rank - shape.size(), 0);
  return strides;
}

std::vector<double> broadcast_values(const Array& values, const Shape& shape) {
  std::vector<double> wide;
  wide.reserve(element_count(shape));
  for_each_position(shape, broadcast_strides(values.type().shape, shape.size()),
                    [&](Count position) { wide.push_back(values.get(position)); });
  return wide;
}

}  // namespace tilesim::compiler
