#pragma once

#include "models/tensor/layout.hpp"

/// A layer that runs dense is a batched matrix product, whose tensors have a leading axis for the
/// groups if there are several. These views give its layouts the shapes that the layer's user sees.
namespace tilesim::compiler::sparse {

/// The shape that the product gives to so many matrices.
Shape batched_shape(Count groups, Count rows, Count columns);

/// For activations and their gradients: [groups, batch, channels] as [batch, groups * channels].
SharedLayout as_activations(const SharedLayout& batched);

/// For weights and their gradient: [groups, out, in] as [groups * out, in].
SharedLayout as_weights(const SharedLayout& batched);

}  // namespace tilesim::compiler::sparse
