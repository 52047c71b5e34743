#include "models/tensor/views.hpp"

#include <algorithm>
#include <functional>

#include "models/tensor/box_index.hpp"

namespace tilesim {
namespace {

void shift(Interval& side, Count distance) {
  side = {side.begin + distance, side.end + distance};
}

/// Whether one of a piece's loops stays at the same address.
bool has_zero_stride(const Piece& piece) {
  for (std::size_t axis = 0; axis < piece.box.size(); ++axis) {
    const Stride& stride = piece.strides[axis];
    const Count size = piece.box[axis].size();
    const Count inner = stride.blocked() ? stride.block : size;
    if ((inner > 1 && stride.step == 0) || (size > inner && stride.block_step == 0)) {
      return true;
    }
  }
  return false;
}

}  // namespace

Layout transposed(Layout layout, std::span<const Count> order) {
  if (std::ranges::is_sorted(order)) {
    return layout;
  }
  const auto reorder = [&](auto& by_axis) {
    const auto before = by_axis;
    std::ranges::transform(order, by_axis.begin(), [&](Count axis) { return before[axis]; });
  };
  reorder(layout.shape);
  for (Piece& piece : layout.pieces) {
    reorder(piece.box);
    reorder(piece.strides);
  }
  return layout;
}

Layout unfolded(Layout layout, const Shape& shape, std::span<const Count> order) {
  std::vector<Count> squeezed_order;
  for (const Count axis : order) {
    if (shape[axis] != 1) {
      squeezed_order.push_back(axis - std::count(shape.begin(), shape.begin() + axis, 1));
    }
  }
  return transposed(reshaped(std::move(layout), squeezed(shape)), squeezed_order);
}

Layout sliced(Layout layout, std::size_t axis, Interval side) {
  if (side == Interval{0, layout.shape[axis]}) {
    return layout;
  }
  Layout view{layout.shape, layout.buffers, {}};
  view.shape[axis] = side.size();
  view.pieces.reserve(layout.pieces.size());
  for (const Piece& piece : layout.pieces) {
    for (Piece& part : clip(piece, axis, side)) {
      shift(part.box[axis], -side.begin);
      view.pieces.push_back(std::move(part));
    }
  }
  return view;
}

Layout picked(const Layout& layout, std::size_t axis, std::span<const Count> indices) {
  std::vector<Box> sides;
  sides.reserve(layout.pieces.size());
  for (const Piece& piece : layout.pieces) {
    sides.push_back({piece.box[axis]});
  }
  const BoxIndex index(sides, std::identity{});
  std::vector<Count> holders;
  Layout view{layout.shape, layout.buffers, {}};
  view.shape[axis] = std::ssize(indices);
  for (Count first = 0, end = 1; first < std::ssize(indices); first = end++) {
    while (end < std::ssize(indices) && indices[end] == indices[end - 1] + 1) {
      ++end;
    }
    const Interval side{indices[first], indices[end - 1] + 1};
    index.find({side}, holders);
    std::ranges::sort(holders);
    for (const Count holder : holders) {
      check_piece_count(view.pieces.size());
      for (Piece& part : clip(layout.pieces[holder], axis, side)) {
        shift(part.box[axis], first - side.begin);
        view.pieces.push_back(std::move(part));
      }
    }
  }
  return view;
}

Layout concatenated(std::span<const Layout* const> layouts, std::size_t axis) {
  Layout view{layouts.front()->shape, {}, {}};
  view.shape[axis] = 0;
  for (const Layout* layout : layouts) {
    check_piece_count(view.buffers.size() + layout->buffers.size());
    check_piece_count(view.pieces.size() + layout->pieces.size());
    for (Piece piece : layout->pieces) {
      shift(piece.box[axis], view.shape[axis]);
      piece.buffer += std::ssize(view.buffers);
      view.pieces.push_back(std::move(piece));
    }
    view.buffers.insert(view.buffers.end(), layout->buffers.begin(), layout->buffers.end());
    view.shape[axis] += layout->shape[axis];
  }
  return view;
}

Layout broadcast(const Layout& layout, const Shape& shape) {
  Layout view{shape, layout.buffers, {}};
  if (element_count(shape) == 0) {
    return view;
  }
  const std::size_t new_axes = shape.size() - layout.shape.size();
  for (const Piece& piece : layout.pieces) {
    Piece wide{whole_box(shape), piece.buffer, piece.offset, PerAxis<Stride>(shape.size())};
    for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
      if (layout.shape[axis] == shape[new_axes + axis]) {
        wide.box[new_axes + axis] = piece.box[axis];
        wide.strides[new_axes + axis] = piece.strides[axis];
      }
    }
    view.pieces.push_back(std::move(wide));
  }
  return view;
}

bool repeats_elements(const Layout& layout) {
  return !std::ranges::equal(used_elements(layout), layout.buffers, std::less_equal{}, {},
                             &Buffer::elements) ||
         std::ranges::any_of(layout.pieces, has_zero_stride);
}

}  // namespace tilesim
