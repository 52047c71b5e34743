#pragma once

#include <span>

#include "models/tensor/layout.hpp"

/// Views edit a layout's pieces and move nothing: the buffers stay as they are.
namespace tilesim {

/// Axis i of the result is axis `order[i]` of the layout.
Layout transposed(Layout layout, std::span<const Count> order);

/// Reshapes to `shape`, transposes by `order`, and drops the axes of size 1. Those are never made,
/// which keeps the pieces small.
Layout unfolded(Layout layout, const Shape& shape, std::span<const Count> order);

Layout sliced(Layout layout, std::size_t axis, Interval side);

/// The slices at `indices` along an axis, concatenated. Indices may repeat.
Layout picked(const Layout& layout, std::size_t axis, std::span<const Count> indices);

/// The result has the buffers of each layout in turn.
Layout concatenated(std::span<const Layout* const> layouts, std::size_t axis);

/// Repeats elements to fill `shape`, by NumPy's rules.
Layout broadcast(const Layout& layout, const Shape& shape);

/// Where the windows along an axis start, and how their taps are spaced.
struct WindowSteps {
  Count windows = 1;
  Count taps = 1;
  Count stride = 1;
  Count dilation = 1;
  Count first = 0;  ///< The index of the first window's first tap. It is negative in a pad.
};

/// Replaces an axis with two: [windows, taps]. Elements may repeat, and taps that fall outside the
/// axis have no piece.
Layout windowed(const Layout& layout, std::size_t axis, const WindowSteps& steps);

/// Whether a piece reads an element twice, or a buffer gives more elements than it has. That is so
/// after `broadcast`, though a slice of its result may hide it.
bool repeats_elements(const Layout& layout);

/// Reshapes in row-major order, cutting any piece that strides cannot describe in the new shape.
Layout reshaped(Layout layout, const Shape& shape);

}  // namespace tilesim
