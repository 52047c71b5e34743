#include <optional>

#include "models/core/errors.hpp"
#include "models/tensor/views.hpp"

// A reshape is a series of two edits: merge an axis with the next, and split an axis in two.
namespace tilesim {
namespace {

/// The stride of two axes as one, for a piece that spans the whole of the inner one.
std::optional<Stride> merged_stride(const Stride& outer, const Stride& inner, Count inner_size) {
  const bool rows_adjoin = outer.step == inner.distance(inner_size);
  if (!outer.blocked() && rows_adjoin) {
    return inner;
  }
  if (!outer.blocked() && !inner.blocked()) {
    return Stride{inner.step, inner_size, outer.step};
  }
  if (!inner.blocked() && rows_adjoin) {
    return Stride{inner.step, outer.block * inner_size, outer.block_step};
  }
  return std::nullopt;
}

Piece with_merged_axes(Piece piece, std::size_t axis, Count inner_size, Stride stride) {
  const Interval rows = piece.box[axis];
  const Interval columns = piece.box[axis + 1];
  piece.box[axis + 1] = {rows.begin * inner_size + columns.begin,
                         (rows.end - 1) * inner_size + columns.end};
  piece.strides[axis + 1] = stride;
  piece.box.erase(piece.box.begin() + static_cast<Count>(axis));
  piece.strides.erase(piece.strides.begin() + static_cast<Count>(axis));
  return piece;
}

void merge_axes(Layout& layout, std::size_t axis) {
  const Count inner_size = layout.shape[axis + 1];
  std::vector<Piece> pieces;
  pieces.reserve(layout.pieces.size());
  for (const Piece& piece : layout.pieces) {
    const Interval rows = piece.box[axis];
    const Stride& inner = piece.strides[axis + 1];
    const std::optional<Stride> stride = merged_stride(piece.strides[axis], inner, inner_size);
    if (rows.size() > 1 && piece.box[axis + 1].size() == inner_size && stride) {
      pieces.push_back(with_merged_axes(piece, axis, inner_size, *stride));
      continue;
    }
    check_piece_count(pieces.size() + rows.size());
    for (Count row = rows.begin; row < rows.end; ++row) {
      const Piece one_row = clip(piece, axis, {row, row + 1}).front();
      pieces.push_back(with_merged_axes(one_row, axis, inner_size, inner));
    }
  }
  layout.pieces = std::move(pieces);
  layout.shape[axis + 1] *= layout.shape[axis];
  layout.shape.erase(layout.shape.begin() + static_cast<Count>(axis));
}

/// The strides (outer, inner) of an axis that is cut into whole rows of `row_size`.
std::optional<std::pair<Stride, Stride>> split_strides(const Stride& stride, Count row_size) {
  if (!stride.blocked() || row_size == stride.block) {
    return std::pair{Stride{stride.distance(row_size)}, Stride{stride.step}};
  }
  if (row_size % stride.block == 0) {
    return std::pair{Stride{stride.distance(row_size)}, stride};
  }
  if (stride.block % row_size == 0) {
    const Stride outer{stride.step * row_size, stride.block / row_size, stride.block_step};
    return std::pair{outer, Stride{stride.step}};
  }
  return std::nullopt;
}

void split_in_place(Piece& piece, std::size_t axis, Count row_size,
                    const std::pair<Stride, Stride>& strides) {
  const Interval side = piece.box[axis];
  piece.box[axis] = {side.begin % row_size, (side.end - 1) % row_size + 1};
  piece.strides[axis] = strides.second;
  piece.box.insert(piece.box.begin() + static_cast<Count>(axis),
                   {side.begin / row_size, ceil_div(side.end, row_size)});
  piece.strides.insert(piece.strides.begin() + static_cast<Count>(axis), strides.first);
}

/// Adds a piece with its axis split. If strides cannot describe that, it cuts the piece instead,
/// and puts the parts on the stack `pending`.
void split_or_cut(std::vector<Piece>& pieces, const Piece& piece, std::size_t axis, Count row_size,
                  std::vector<Piece>& pending) {
  check_piece_count(pieces.size());
  const Interval side = piece.box[axis];
  const Count first_row_end = (side.begin / row_size + 1) * row_size;
  if (side.end <= first_row_end) {
    split_in_place(pieces.emplace_back(piece), axis, row_size, {{}, piece.strides[axis]});
    return;
  }
  const auto strides = split_strides(piece.strides[axis], row_size);
  const bool starts_whole_rows = strides && side.begin % row_size == 0;
  if (starts_whole_rows && side.end % row_size == 0) {
    split_in_place(pieces.emplace_back(piece), axis, row_size, *strides);
    return;
  }
  const Count cut = starts_whole_rows ? side.end / row_size * row_size : first_row_end;
  for (const Interval half : {Interval{cut, side.end}, Interval{side.begin, cut}}) {
    const auto parts = clip(piece, axis, half);
    pending.insert(pending.end(), parts.rbegin(), parts.rend());
  }
}

/// The pieces that splitting an axis usually gives: for each, a head, whole rows and a tail.
std::size_t usual_split_count(const Layout& layout, std::size_t axis, Count row_size) {
  std::size_t count = 0;
  for (const Piece& piece : layout.pieces) {
    const Interval side = piece.box[axis];
    const Count rows = ceil_div(side.end, row_size) - side.begin / row_size;
    const Count ragged_ends =
        (side.begin % row_size != 0 ? 1 : 0) + (side.end % row_size != 0 ? 1 : 0);
    count += std::min(rows, 1 + ragged_ends);
  }
  return count;
}

void split_axis(Layout& layout, std::size_t axis, Count row_size) {
  std::vector<Piece> pieces;
  pieces.reserve(usual_split_count(layout, axis, row_size));
  std::vector<Piece> pending;
  for (const Piece& piece : layout.pieces) {
    split_or_cut(pieces, piece, axis, row_size, pending);
    while (!pending.empty()) {
      const Piece part = std::move(pending.back());
      pending.pop_back();
      split_or_cut(pieces, part, axis, row_size, pending);
    }
  }
  layout.pieces = std::move(pieces);
  layout.shape.insert(layout.shape.begin() + static_cast<Count>(axis),
                      layout.shape[axis] / row_size);
  layout.shape[axis + 1] = row_size;
}

/// Adds and drops axes of size 1. The other axes of `shape` are the layout's own.
void set_unit_axes(Layout& layout, const Shape& shape) {
  if (shape == layout.shape) {
    return;
  }
  for (Piece& piece : layout.pieces) {
    for (std::size_t axis = layout.shape.size(); axis-- > 0;) {
      if (layout.shape[axis] == 1) {
        piece.box.erase(piece.box.begin() + axis);
        piece.strides.erase(piece.strides.begin() + axis);
      }
    }
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) {
        piece.box.insert(piece.box.begin() + axis, {0, 1});
        piece.strides.insert(piece.strides.begin() + axis, {});
      }
    }
  }
  layout.shape = shape;
}

}  // namespace

Layout reshaped(Layout layout, const Shape& shape) {
  ensure(element_count(shape) == element_count(layout.shape), "a reshape changes the size");
  if (layout.pieces.empty()) {
    return {shape, layout.buffers, {}};
  }
  set_unit_axes(layout, squeezed(layout.shape));
  const Shape wanted = squeezed(shape);
  for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
    while (layout.shape[axis] % wanted[axis] != 0) {
      merge_axes(layout, axis);
    }
    if (layout.shape[axis] != wanted[axis]) {
      split_axis(layout, axis, layout.shape[axis] / wanted[axis]);
    }
  }
  set_unit_axes(layout, shape);
  return layout;
}

}  // namespace tilesim
