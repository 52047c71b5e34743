#include "models/tensor/layout.hpp"

namespace tilesim {

Layout row_major(const Shape& shape, TileId tile) {
  const Count elements = element_count(shape);
  if (elements == 0) {
    return {shape, {}, {}};
  }
  Piece piece{whole_box(shape), 0, 0, {}};
  for (const Count step : row_major_strides(shape)) {
    piece.strides.push_back({step});
  }
  return {shape, {{tile, elements}}, {piece}};
}

Layout dealt(const Layout& order, std::vector<Buffer> buffers, std::span<const Stretch> stretches) {
  Layout layout{order.shape, std::move(buffers), {}};
  for (const Stretch& stretch : stretches) {
    auto piece = std::ranges::upper_bound(order.pieces, stretch.elements.begin, {}, &Piece::offset);
    for (--piece; piece != order.pieces.end() && piece->offset < stretch.elements.end; ++piece) {
      for (Piece& part : at_addresses(*piece, stretch.elements)) {
        part.buffer = stretch.buffer;
        part.offset += stretch.offset - stretch.elements.begin;
        layout.pieces.push_back(std::move(part));
      }
    }
  }
  return layout;
}

Layout dealt(const Layout& order, std::span<const Interval> parts, TileSet tiles) {
  std::vector<Buffer> buffers;
  std::vector<Stretch> stretches;
  for (Count i = 0; i < std::ssize(parts); ++i) {
    buffers.push_back({tiles.at(i), parts[i].size()});
    stretches.push_back({parts[i], i, 0});
  }
  return dealt(order, std::move(buffers), stretches);
}

Layout linear_layout(const TensorType& type, TileSet tiles) {
  constexpr Count least_bytes_per_tile = 128;
  const Count size = size_of(type.element);
  const SplitRule rule{.grain = vector_word_bytes / size,
                       .most_parts = tiles.size,
                       .least_size = least_bytes_per_tile / size};
  return dealt(row_major(type.shape), split_evenly(type.elements(), rule), tiles);
}

Layout even_layout(const Shape& shape, TileSet tiles) {
  const Count elements = element_count(shape);
  std::vector<Interval> parts;
  Count begin = 0;
  for (Count i = 0; i < std::min(elements, tiles.size); ++i) {
    parts.push_back({begin, begin + even_share(elements, tiles.size, i)});
    begin = parts.back().end;
  }
  return dealt(row_major(shape), parts, tiles);
}

}  // namespace tilesim
