#include "models/tensor/layout.hpp"

#include <numeric>

#include "models/core/errors.hpp"
#include "models/core/limits.hpp"
#include "models/core/wording.hpp"

namespace tilesim {

std::vector<Count> used_elements(const Layout& layout) {
  std::vector<Count> used(layout.buffers.size());
  for (const Piece& piece : layout.pieces) {
    used[piece.buffer] += volume(piece.box);
  }
  return used;
}

Count most_on_a_tile(const Layout& layout) {
  if (layout.buffers.empty()) {
    return 0;
  }
  std::vector<Count> by_tile(index(std::ranges::max(layout.buffers, {}, &Buffer::tile).tile) + 1);
  for (const auto& [tile, elements] : layout.buffers) {
    by_tile[index(tile)] += elements;
  }
  return std::ranges::max(by_tile);
}

void check_piece_count(std::size_t count) {
  if (count > static_cast<std::size_t>(limits::parts_of_one_op)) {
    throw InputError(
        "a tensor falls into more than the limit of " + counted(limits::parts_of_one_op, "part"),
        "use fewer tiles, or fewer transposes before a reshape");
  }
}

bool is_dense(const Layout& layout) {
  return std::ranges::equal(used_elements(layout), layout.buffers, {}, {}, &Buffer::elements);
}

Layout compacted(const Layout& layout) {
  Layout dense{layout.shape, {}, layout.pieces};
  std::vector<Piece*> in_memory_order;
  for (Piece& piece : dense.pieces) {
    in_memory_order.push_back(&piece);
  }
  std::ranges::sort(in_memory_order, {},
                    [](const Piece* piece) { return std::pair(piece->buffer, piece->offset); });
  Count buffer = -1;
  for (Piece* piece : in_memory_order) {
    if (piece->buffer != buffer) {
      buffer = piece->buffer;
      dense.buffers.push_back({layout.buffers[buffer].tile, 0});
    }
    *piece = compacted(*piece, dense.buffers.back().elements);
    piece->buffer = std::ssize(dense.buffers) - 1;
    dense.buffers.back().elements += volume(piece->box);
  }
  return dense;
}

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
  const std::vector<AddressedPiece> addressed(order.pieces.begin(), order.pieces.end());
  layout.pieces.reserve(std::max(order.pieces.size(), stretches.size()));
  for (const Stretch& stretch : stretches) {
    const std::size_t first = layout.pieces.size();
    auto piece = std::ranges::upper_bound(order.pieces, stretch.elements.begin, {}, &Piece::offset);
    for (--piece; piece != order.pieces.end() && piece->offset < stretch.elements.end; ++piece) {
      addressed[piece - order.pieces.begin()].add_parts(stretch.elements, layout.pieces);
    }
    for (Piece& part : std::span(layout.pieces).subspan(first)) {
      part.buffer = stretch.buffer;
      part.offset += stretch.offset - stretch.elements.begin;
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
  const Count size = size_of(type.element);
  const SplitRule rule{.grain = elements_per_vector(type.element),
                       .most_parts = tiles.size,
                       .least_size = least_bytes_per_tile / size};
  return dealt(row_major(type.shape), split_evenly(type.elements(), rule), tiles);
}

Layout row_aligned_layout(const TensorType& type, TileSet tiles) {
  // This many extra bytes take less time than a kernel takes to start.
  constexpr Count spare_bytes = 256;
  constexpr Count shares_per_spare = 16;
  Layout linear = linear_layout(type, tiles);
  if (type.shape.size() < 2 || linear.buffers.size() < 2) {
    return linear;
  }
  const Count row = type.shape.back();
  const Count least = most_on_a_tile(linear);
  const Count most =
      least + std::max(least / shares_per_spare, spare_bytes / size_of(type.element));
  const Count grain = elements_per_vector(type.element);
  const Count step = least > row ? std::lcm(row, grain) : grain;
  for (Count share = round_up(least, step); share <= most; share += step) {
    if (share % row == 0 || row % share == 0) {
      return dealt(row_major(type.shape),
                   split_evenly(type.elements(), {share, ceil_div(type.elements(), share)}), tiles);
    }
  }
  return linear;
}

Layout linear_layout_at_end(const TensorType& type, TileSet tiles) {
  Layout layout = linear_layout(type, tiles);
  const Count unused = tiles.size - std::ssize(layout.buffers);
  for (Count i = 0; i < std::ssize(layout.buffers); ++i) {
    layout.buffers[i].tile = tiles.at(unused + i);
  }
  return layout;
}

Layout spread_evenly(const Layout& layout, ElementType type, TileSet tiles) {
  constexpr Count grain = 16;  // The usual block of a product's result.
  Layout order = layout;
  std::ranges::sort(order.pieces, {},
                    [](const Piece& piece) { return std::pair(piece.buffer, piece.offset); });
  Count elements = 0;
  for (Piece& piece : order.pieces) {
    piece = compacted(piece, elements);
    piece.buffer = 0;
    elements += volume(piece.box);
  }
  order.buffers = {{TileId{}, elements}};
  return dealt(order,
               split_evenly(elements, {grain, tiles.size, least_bytes_per_tile / size_of(type)}),
               tiles);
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
