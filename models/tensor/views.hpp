#pragma once

#include <span>

#include "models/tensor/layout.hpp"

/// Views edit a layout's pieces and move nothing: the buffers stay as they are.
namespace tilesim {

/// Axis i of the result is axis `order[i]` of the layout.
Layout transposed(Layout layout, std::span<const Count> order);

Layout sliced(Layout layout, std::size_t axis, Interval side);

/// The slices at some indices, which may repeat, side by side.
Layout picked(const Layout& layout, std::size_t axis, std::span<const Count> indices);

/// The result has the buffers of each layout in turn.
Layout concatenated(std::span<const Layout* const> layouts, std::size_t axis);

/// Repeats elements to fill `shape`, by NumPy's rules.
Layout broadcast(const Layout& layout, const Shape& shape);

/// Keeps the row-major order of the elements. Cuts the pieces that no strides could describe.
Layout reshaped(Layout layout, const Shape& shape);

}  // namespace tilesim
