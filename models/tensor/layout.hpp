#pragma once

#include <memory>
#include <vector>

#include "models/tensor/piece.hpp"

namespace tilesim {

/// The fewest bytes that a linear layout puts on a tile, as in Poplar.
inline constexpr Count least_bytes_per_tile = 128;

/// Room on one tile, padding included. It becomes a variable when a layout is allocated.
struct Buffer {
  TileId tile{};
  Count elements = 0;

  bool operator==(const Buffer&) const = default;
};

/// The mapping of a tensor's elements to tiles and offsets. It names buffers and not variables, so
/// that planners can compare and cache layouts. Pieces may overlap only in the destination of a
/// copy.
struct Layout {
  Shape shape;
  std::vector<Buffer> buffers;
  std::vector<Piece> pieces;

  bool operator==(const Layout&) const = default;
};

using SharedLayout = std::shared_ptr<const Layout>;

inline SharedLayout share(Layout layout) {
  return std::make_shared<const Layout>(std::move(layout));
}

/// Whether two layouts are equal. That is quick to tell if they are one object, as they often are.
inline bool are_equal(const SharedLayout& a, const SharedLayout& b) {
  return a == b || (a && b && *a == *b);
}

/// For each buffer, the number of its elements that the pieces use.
std::vector<Count> used_elements(const Layout& layout);

/// The most elements, padding included, that the layout puts on one tile.
Count most_on_a_tile(const Layout& layout);

/// Throws an InputError if a layout, or a copy between two, falls into more parts than the limit.
void check_piece_count(std::size_t count);

/// Whether each buffer is wholly used, with no padding.
bool is_dense(const Layout& layout);

/// A layout with the same pieces on the same tiles and in the same order, but no gaps and no empty
/// buffers.
Layout compacted(const Layout& layout);

/// The layout itself if it is dense or null, and otherwise a compacted one.
inline SharedLayout without_padding(const SharedLayout& layout) {
  return !layout || is_dense(*layout) ? layout : share(compacted(*layout));
}

/// The whole tensor in one buffer, last axis fastest.
Layout row_major(const Shape& shape, TileId tile = {});

/// A range of consecutive elements, and the buffer and offset at which it is put.
struct Stretch {
  Interval elements;
  Count buffer = 0;
  Count offset = 0;
};

/// Distributes a tensor's elements over buffers, as `stretches` say. `order` numbers the elements:
/// it must have one buffer, no gaps, and its pieces sorted by offset.
Layout dealt(const Layout& order, std::vector<Buffer> buffers, std::span<const Stretch> stretches);

/// Puts part i of the elements, as `order` numbers them, on tile i of the set.
Layout dealt(const Layout& order, std::span<const Interval> parts, TileSet tiles);

/// The default layout: row-major over the tiles in 8-byte grains, with at least 128 bytes on each.
Layout linear_layout(const TensorType& type, TileSet tiles);

/// A row-major layout in which each tile has whole rows or an equal part of one, if that costs
/// little balance. Tiles then need the same parts of a bias, and reduce regular blocks.
Layout row_aligned_layout(const TensorType& type, TileSet tiles);

/// A linear layout on the last tiles of the set. It is used for biases, since activations crowd the
/// first tiles.
Layout linear_layout_at_end(const TensorType& type, TileSet tiles);

/// A layout with the same elements in the same order, dealt evenly over the tiles.
Layout spread_evenly(const Layout& layout, ElementType type, TileSet tiles);

/// A row-major layout with the same number of elements on each tile, to within one.
Layout even_layout(const Shape& shape, TileSet tiles);

/// `layout`, or a linear layout if it is null.
inline SharedLayout or_linear(const SharedLayout& layout, const TensorType& type, TileSet tiles) {
  return layout ? layout : share(linear_layout(type, tiles));
}

}  // namespace tilesim
