#include "models/tensor/piece.hpp"

#include <array>
#include <ranges>

namespace tilesim {
namespace {

/// Narrows a piece to `side`, which must be whole blocks or lie inside one.
Piece narrowed(Piece piece, std::size_t axis, Interval side) {
  Stride& stride = piece.strides[axis];
  piece.offset += stride.distance(side.begin - piece.box[axis].begin);
  piece.box[axis] = side;
  if (side.size() <= stride.block) {
    stride = {stride.step};
  }
  return piece;
}

/// Clips `side` to the piece, and cuts it into a head, whole blocks and a tail. Any may be empty.
std::array<Interval, 3> cut_at_blocks(const Piece& piece, std::size_t axis, Interval side) {
  side = intersection(side, piece.box[axis]);
  const Count block = piece.strides[axis].block;
  if (side.empty() || block <= 1) {
    return {side};
  }
  const Count origin = piece.box[axis].begin;
  const Count head_end = std::min(origin + round_up(side.begin - origin, block), side.end);
  const Count tail_begin = std::max(origin + (side.end - origin) / block * block, head_end);
  return {{{side.begin, head_end}, {head_end, tail_begin}, {tail_begin, side.end}}};
}

/// Adds the parts of a piece that lie inside a box. The axes before `axis` are already clipped.
void add_clipped(const Piece& piece, const Box& box, std::size_t axis, std::vector<Piece>& parts) {
  while (axis < box.size() && box[axis] == piece.box[axis]) {
    ++axis;
  }
  if (axis == box.size()) {
    parts.push_back(piece);
    return;
  }
  for (const Interval part : cut_at_blocks(piece, axis, box[axis])) {
    if (!part.empty()) {
      add_clipped(narrowed(piece, axis, part), box, axis + 1, parts);
    }
  }
}

/// Visits the parts of `box` whose addresses, counted from its own first, lie in `wanted`.
template <class Visit>
void for_each_address_box(const Box& box, std::span<const Level> levels, Interval wanted,
                          const Visit& visit) {
  if (wanted.empty()) {
    return;
  }
  if (levels.empty()) {
    visit(box);
    return;
  }
  const Level& level = levels.front();
  const auto turns = [&](Count first, Count last) {
    Box part = box;
    const Count begin = box[level.axis].begin;
    part[level.axis] = {begin + first * level.index_step, begin + last * level.index_step};
    return part;
  };
  const auto visit_inside = [&](Count turn) {
    const Count start = turn * level.stride;
    const Interval inside = intersection(wanted, {start, start + level.stride});
    for_each_address_box(turns(turn, turn + 1), levels.subspan(1),
                         {inside.begin - start, inside.end - start}, visit);
  };
  const Interval whole{ceil_div(wanted.begin, level.stride), wanted.end / level.stride};
  if (wanted.begin % level.stride != 0) {
    visit_inside(whole.begin - 1);
  }
  if (!whole.empty()) {
    visit(turns(whole.begin, whole.end));
  }
  if (wanted.end % level.stride != 0 && whole.end >= whole.begin) {
    visit_inside(whole.end);
  }
}

/// An axis's outer loop must be slower than its inner one, or a range of addresses would not be a
/// box.
void put_outer_loops_first(std::span<Level> levels) {
  for (auto level = levels.begin(); level != levels.end(); ++level) {
    const auto outer = std::find_if(level + 1, levels.end(), [&](const Level& other) {
      return other.axis == level->axis && other.outer;
    });
    if (outer != levels.end()) {
      std::iter_swap(level, outer);
    }
  }
}

}  // namespace

Count Piece::offset_of(const Box& part) const {
  Count address = offset;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    address += strides[axis].distance(part[axis].begin - box[axis].begin);
  }
  return address;
}

boost::container::static_vector<Piece, 3> clip(const Piece& piece, std::size_t axis,
                                               Interval side) {
  boost::container::static_vector<Piece, 3> parts;
  for (const Interval part : cut_at_blocks(piece, axis, side)) {
    if (!part.empty()) {
      parts.push_back(narrowed(piece, axis, part));
    }
  }
  return parts;
}

std::vector<Piece> clip(const Piece& piece, const Box& box) {
  std::vector<Piece> parts;
  add_clipped(piece, box, 0, parts);
  return parts;
}

PerAxis<Level> levels_of(const Piece& piece) {
  PerAxis<Level> levels;
  const auto add_in_order = [&](const Level& level) {
    levels.push_back(level);
    Level* place = &levels.back();
    for (; place != levels.begin() && (place - 1)->stride < level.stride; --place) {
      *place = *(place - 1);
    }
    *place = level;
  };
  bool has_blocks = false;
  for (std::size_t axis = 0; axis < piece.box.size(); ++axis) {
    const Stride& stride = piece.strides[axis];
    const Count size = piece.box[axis].size();
    if (stride.blocked() && size > stride.block) {
      add_in_order({axis, size / stride.block, stride.block, stride.block_step, true});
      has_blocks = true;
    }
    const Count inner = stride.blocked() ? stride.block : size;
    if (inner > 1) {
      add_in_order({axis, inner, 1, stride.step, false});
    }
  }
  if (has_blocks) {
    put_outer_loops_first(levels);
  }
  return levels;
}

Piece compacted(const Piece& piece, Count offset) {
  Piece dense{piece.box, piece.buffer, offset, PerAxis<Stride>(piece.box.size())};
  const PerAxis<Level> levels = levels_of(piece);
  Count distance = 1;
  for (const Level& level : std::views::reverse(levels)) {
    Stride& stride = dense.strides[level.axis];
    if (level.outer) {
      stride.block = level.index_step;
      stride.block_step = distance;
    } else {
      stride.step = distance;
    }
    distance *= level.count;
  }
  return dense;
}

AddressedPiece::AddressedPiece(const Piece& piece)
    : m_piece(piece), m_levels(levels_of(piece)), m_elements(volume(piece.box)) {}

void AddressedPiece::add_parts(Interval addresses, std::vector<Piece>& parts) const {
  const Interval wanted = intersection(
      {addresses.begin - m_piece.offset, addresses.end - m_piece.offset}, {0, m_elements});
  for_each_address_box(m_piece.box, m_levels, wanted,
                       [&](const Box& box) { add_clipped(m_piece, box, 0, parts); });
}

}  // namespace tilesim
