#include "models/tensor/regroup.hpp"

#include <algorithm>
#include <utility>

namespace tilesim {
namespace {

const Piece& largest_piece(const Layout& layout) {
  const Piece* largest = &layout.pieces.front();
  Count most = 0;
  for (const Piece& piece : layout.pieces) {
    if (const Count elements = volume(piece.box); elements > most) {
      largest = &piece;
      most = elements;
    }
  }
  return *largest;
}

/// The number of parts along each axis. The other axes are split as far as possible, and then `a`
/// and `b` share the remaining tiles so that the parts are nearly square.
std::vector<Count> parts_per_axis(const Shape& shape, std::size_t a, std::size_t b, Count tiles) {
  std::vector<Count> parts(shape.size(), 1);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis != a && axis != b) {
      parts[axis] = std::min(shape[axis], tiles);
      tiles /= parts[axis];
    }
  }
  while (true) {
    const bool along_a = shape[a] * parts[b] > shape[b] * parts[a];
    if ((parts[a] + (along_a ? 1 : 0)) * (parts[b] + (along_a ? 0 : 1)) > tiles) {
      return parts;
    }
    ++parts[along_a ? a : b];
  }
}

}  // namespace

std::optional<std::size_t> fastest_axis(const Layout& layout) {
  const PerAxis<Level> levels =
      layout.pieces.empty() ? PerAxis<Level>{} : levels_of(largest_piece(layout));
  return levels.empty() ? std::nullopt : std::optional(levels.back().axis);
}

Count common_run(const Layout& a, const Layout& b) {
  if (a.pieces.empty() || b.pieces.empty()) {
    return 0;
  }
  const PerAxis<Level> in_a = levels_of(largest_piece(a));
  const PerAxis<Level> in_b = levels_of(largest_piece(b));
  Count run = 1;
  for (auto x = in_a.rbegin(), y = in_b.rbegin(); x != in_a.rend() && y != in_b.rend(); ++x, ++y) {
    if (x->axis != y->axis || x->index_step != y->index_step || x->stride != run ||
        y->stride != run) {
      break;
    }
    run *= std::min(x->count, y->count);
  }
  return run;
}

std::optional<Layout> intermediate_layout(const Layout& from, const Layout& to, TileSet tiles) {
  constexpr Count least_shared_elements = 16;
  constexpr Count most_overlaps_per_buffer = 256;
  constexpr Count grain = 4;  // Halves in a vector.
  const std::optional<std::size_t> a = fastest_axis(from);
  const std::optional<std::size_t> b = fastest_axis(to);
  if (!a || !b || a == b) {
    return std::nullopt;
  }
  const Box& source = largest_piece(from).box;
  const Box& target = largest_piece(to).box;
  Count shared = 1;
  for (std::size_t axis = 0; axis < source.size(); ++axis) {
    shared *= std::min(source[axis].size(), target[axis].size());
  }
  const Count overlaps = element_count(to.shape) / shared;
  const Count buffers = std::max(std::ssize(from.buffers), std::ssize(to.buffers));
  if (overlaps / buffers <=
      most_overlaps_per_buffer * std::max<Count>(1, shared / least_shared_elements)) {
    return std::nullopt;
  }

  std::vector<Box> boxes{whole_box(to.shape)};
  const std::vector<Count> parts = parts_per_axis(to.shape, *a, *b, tiles.size);
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    for (Box box : std::exchange(boxes, {})) {
      for (const Interval side :
           split_evenly(to.shape[axis], {axis == a || axis == b ? grain : 1, parts[axis]})) {
        box[axis] = side;
        boxes.push_back(box);
      }
    }
  }
  Layout squares{to.shape, {}, {}};
  // Only the order of these strides matters: a is the fastest axis, and b the next.
  Piece model{{}, 0, 0, PerAxis<Stride>(parts.size(), Stride{3})};
  model.strides[*a] = {1};
  model.strides[*b] = {2};
  for (const Box& box : boxes) {
    model.box = box;
    model.buffer = std::ssize(squares.buffers);
    squares.pieces.push_back(compacted(model, 0));
    squares.buffers.push_back({tiles.at(model.buffer), volume(box)});
  }
  return squares;
}

}  // namespace tilesim
