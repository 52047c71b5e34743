#include "models/tensor/views.hpp"

namespace tilesim {
namespace {

/// The i below `count` for which `start + i * step` lies in `side`.
Interval indices_within(Interval side, Count start, Count step, Count count) {
  const auto first_from = [&](Count place) {
    return std::min(ceil_div(std::max<Count>(place - start, 0), step), count);
  };
  return {first_from(side.begin), first_from(side.end)};
}

/// Adds a piece for each tap, or for each window if those are fewer. The axis must not be blocked.
void add_windows(Layout& view, const Piece& piece, std::size_t axis, const WindowSteps& steps) {
  const Interval side = piece.box[axis];
  const Count step = piece.strides[axis].step;
  const bool is_by_tap = steps.taps <= steps.windows;
  const auto [count, spacing] =
      is_by_tap ? std::pair(steps.taps, steps.dilation) : std::pair(steps.windows, steps.stride);
  const auto [length, inner] =
      is_by_tap ? std::pair(steps.windows, steps.stride) : std::pair(steps.taps, steps.dilation);
  for (Count i = 0; i < count; ++i) {
    const Count start = steps.first + i * spacing;
    const Interval run = indices_within(side, start, inner, length);
    if (run.empty()) {
      continue;
    }
    check_piece_count(view.pieces.size());
    Piece& part = view.pieces.emplace_back(piece);
    part.offset += (start + run.begin * inner - side.begin) * step;
    part.box[axis] = run;
    part.strides[axis] = {inner * step};
    const auto position = static_cast<Count>(axis) + (is_by_tap ? 1 : 0);
    part.box.insert(part.box.begin() + position, {i, i + 1});
    part.strides.insert(part.strides.begin() + position, Stride{});
  }
}

}  // namespace

Layout windowed(const Layout& layout, std::size_t axis, const WindowSteps& steps) {
  Layout view{layout.shape, layout.buffers, {}};
  view.shape[axis] = steps.taps;
  view.shape.insert(view.shape.begin() + static_cast<Count>(axis), steps.windows);
  constexpr Count usual_taps = 3;
  view.pieces.reserve(layout.pieces.size() * std::min({steps.taps, steps.windows, usual_taps}));
  for (const Piece& piece : layout.pieces) {
    if (!piece.strides[axis].blocked()) {
      add_windows(view, piece, axis, steps);
      continue;
    }
    const Interval side = piece.box[axis];
    const Count block = piece.strides[axis].block;
    for (Count begin = side.begin; begin < side.end; begin += block) {
      add_windows(view, clip(piece, axis, {begin, begin + block}).front(), axis, steps);
    }
  }
  return view;
}

}  // namespace tilesim
