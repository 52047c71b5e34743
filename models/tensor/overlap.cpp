#include "models/tensor/overlap.hpp"

#include <numeric>
#include <optional>

#include "models/core/errors.hpp"
#include "models/tensor/box_index.hpp"

namespace tilesim {
namespace {

/// Whether `side` is whole blocks of the piece, or lies inside one.
bool is_regular(const Piece& piece, std::size_t axis, Interval side) {
  const Count block = piece.strides[axis].block;
  const Count start = side.begin - piece.box[axis].begin;
  return block == 0 || (start % block == 0 && side.size() % block == 0) ||
         start / block == (start + side.size() - 1) / block;
}

/// The effective block size along a regular side: the whole side, if it lies inside one block.
Count block_within(const Stride& stride, Interval side) {
  return stride.blocked() ? std::min(stride.block, side.size()) : side.size();
}

/// Where to cut `side`, if no single nest of loops can walk it in both pieces.
std::optional<Count> needed_cut(const Piece& from, const Piece& to, std::size_t axis,
                                Interval side) {
  for (const Piece* piece : {&from, &to}) {
    if (!is_regular(*piece, axis, side)) {
      const Count block = piece->strides[axis].block;
      const Count into_block = (side.begin - piece->box[axis].begin) % block;
      return into_block != 0 ? side.begin + block - into_block : side.end - side.size() % block;
    }
  }
  const Count from_block = block_within(from.strides[axis], side);
  const Count to_block = block_within(to.strides[axis], side);
  const Count larger = std::max(from_block, to_block);
  if (larger % std::min(from_block, to_block) != 0) {
    return side.begin + larger;
  }
  return std::nullopt;
}

PerAxis<PairedLoop> merged(PerAxis<PairedLoop> loops) {
  std::ranges::sort(loops, [](const PairedLoop& a, const PairedLoop& b) {
    return std::pair(a.from_stride, a.to_stride) > std::pair(b.from_stride, b.to_stride);
  });
  PerAxis<PairedLoop> fewer;
  for (const PairedLoop& loop : loops) {
    if (!fewer.empty() && fewer.back().from_stride == loop.count * loop.from_stride &&
        fewer.back().to_stride == loop.count * loop.to_stride) {
      fewer.back() = {fewer.back().count * loop.count, loop.from_stride, loop.to_stride};
    } else {
      fewer.push_back(loop);
    }
  }
  return fewer;
}

Overlap regular_overlap(const Piece& from, const Piece& to, const Box& box) {
  PerAxis<PairedLoop> loops;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    const Count from_block = block_within(from.strides[axis], box[axis]);
    const Count to_block = block_within(to.strides[axis], box[axis]);
    Count step = 1;
    for (const Count span :
         {std::min(from_block, to_block), std::max(from_block, to_block), box[axis].size()}) {
      if (span > step) {
        loops.push_back(
            {span / step, from.strides[axis].distance(step), to.strides[axis].distance(step)});
      }
      step = span;
    }
  }
  return {from.buffer, from.offset_of(box), to.buffer, to.offset_of(box), merged(loops)};
}

/// Cuts the common box of two pieces until each part is one nest of loops.
template <class Visit>
void for_each_regular_overlap(const Piece& from, const Piece& to, const Visit& visit) {
  boost::container::small_vector<Box, 2> pending{intersection(from.box, to.box)};
  while (!pending.empty()) {
    Box box = std::move(pending.back());
    pending.pop_back();
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      while (const std::optional<Count> cut = needed_cut(from, to, axis, box[axis])) {
        pending.push_back(box);
        pending.back()[axis].begin = *cut;
        box[axis].end = *cut;
      }
    }
    visit(regular_overlap(from, to, box));
  }
}

bool is_copy(const Piece& a, const Piece& b) {
  return a.box == b.box && a.strides == b.strides;
}

/// The layout's pieces, ordered so that duplicates of the same elements are adjacent.
std::vector<const Piece*> copies_together(const Layout& layout) {
  std::vector<const Piece*> pieces;
  pieces.reserve(layout.pieces.size());
  for (const Piece& piece : layout.pieces) {
    pieces.push_back(&piece);
  }
  std::ranges::stable_sort(pieces, [](const Piece* a, const Piece* b) {
    return a->box != b->box ? a->box < b->box : a->strides < b->strides;
  });
  return pieces;
}

}  // namespace

void for_each_overlap(const Layout& from, const Layout& to,
                      const std::function<void(const Overlap&)>& visit) {
  ensure(from.shape == to.shape, "two layouts of one tensor differ in shape");
  std::vector<Box> boxes;
  boxes.reserve(from.pieces.size());
  for (const Piece& piece : from.pieces) {
    boxes.push_back(piece.box);
  }
  const BoxIndex sources(std::move(boxes));
  const std::vector<const Piece*> targets = copies_together(to);
  for (auto first = targets.begin(); first != targets.end();) {
    const Piece& model = **first;
    const auto last = std::find_if(first, targets.end(),
                                   [&](const Piece* piece) { return !is_copy(*piece, model); });
    const auto visit_each_copy = [&](Overlap overlap) {
      const Count inside = overlap.to_offset - model.offset;
      for (const Piece* copy : std::span(first, last)) {
        overlap.to_buffer = copy->buffer;
        overlap.to_offset = copy->offset + inside;
        visit(overlap);
      }
    };
    for (const Count source : sources.meeting(model.box)) {
      for_each_regular_overlap(from.pieces[source], model, visit_each_copy);
    }
    first = last;
  }
}

}  // namespace tilesim
