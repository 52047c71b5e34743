#include "models/compiler/planners/sparse/dense_layouts.hpp"

#include <array>

#include "models/tensor/views.hpp"

namespace tilesim::compiler::sparse {

Shape batched_shape(Count groups, Count rows, Count columns) {
  return groups == 1 ? Shape{rows, columns} : Shape{groups, rows, columns};
}

SharedLayout as_activations(const SharedLayout& batched) {
  const Shape& shape = batched->shape;
  if (shape.size() == 2) {
    return batched;
  }
  constexpr std::array<Count, 3> batch_first{1, 0, 2};
  return share(reshaped(transposed(*batched, batch_first), {shape[1], shape[0] * shape[2]}));
}

SharedLayout as_weights(const SharedLayout& batched) {
  const Shape& shape = batched->shape;
  if (shape.size() == 2) {
    return batched;
  }
  return share(reshaped(*batched, {shape[0] * shape[1], shape[2]}));
}

}  // namespace tilesim::compiler::sparse
