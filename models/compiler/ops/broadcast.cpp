#include "models/compiler/ops/broadcast.hpp"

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

}  // namespace tilesim::compiler
