#pragma once

#include <memory>
#include <vector>

#include "models/tensor/piece.hpp"

namespace tilesim {

/// Poplar spreads a tensor no thinner than this.
inline constexpr Count least_bytes_per_tile = 128;

/// Room on one tile, padding included. It becomes a variable when a layout is allocated.
struct Buffer {
  TileId tile{};
  Count elements = 0;

  bool operator==(const Buffer&) const = default;
};

/// Where each element of a tensor lies. It names buffers and not variables, so that planners can
/// compare and cache layouts. Pieces overlap only in a layout that is copied to, never from.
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

/// The elements of each buffer that some piece uses.
std::vector<Count> used_elements(const Layout& layout);

/// The most room, in elements, that it takes on any tile.
Count most_on_a_tile(const Layout& layout);

/// Throws an InputError if a layout, or a copy between two, falls into more parts than the limit.
void check_piece_count(std::size_t count);

/// Whether each buffer is wholly used, with no padding.
bool is_dense(const Layout& layout);

/// The same pieces on the same tiles and in the same order, with no gaps and no empty buffers.
Layout compacted(const Layout& layout);

/// The whole tensor in one buffer, last axis fastest.
Layout row_major(const Shape& shape, TileId tile = {});

/// Where a stretch of consecutive elements is put.
struct Stretch {
  Interval elements;
  Count buffer = 0;
  Count offset = 0;
};

/// Deals a tensor's elements over buffers. `order` numbers them: it has one buffer, no gaps, and
/// its pieces in the order of their offsets.
Layout dealt(const Layout& order, std::vector<Buffer> buffers, std::span<const Stretch> stretches);

/// Deals part i of the elements, as `order` numbers them, to tile i of the set.
Layout dealt(const Layout& order, std::span<const Interval> parts, TileSet tiles);

/// Row-major over the tiles in 8-byte grains, with at least 128 bytes on each.
Layout linear_layout(const TensorType& type, TileSet tiles);

/// Row-major, with the same number of elements on each tile, to within one.
Layout even_layout(const Shape& shape, TileSet tiles);

/// A tensor's layout, or a linear one if it has no place yet.
inline SharedLayout or_linear(const SharedLayout& layout, const TensorType& type, TileSet tiles) {
  return layout ? layout : share(linear_layout(type, tiles));
}

}  // namespace tilesim
