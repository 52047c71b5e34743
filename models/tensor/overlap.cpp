#include "models/tensor/overlap.hpp"

#include <numeric>
#include <optional>

#include "models/core/counting_sort.hpp"
#include "models/core/errors.hpp"
#include "models/core/stretches.hpp"
#include "models/tensor/box_index.hpp"

namespace tilesim {
namespace {

/// A piece with its axes as spans, which are quicker to index than small vectors.
struct PieceAxes {
  std::span<const Interval> box;
  std::span<const Stride> strides;
  Count buffer;
  Count offset;

  explicit PieceAxes(const Piece& piece)
      : box(piece.box), strides(piece.strides), buffer(piece.buffer), offset(piece.offset) {}
};

/// Whether `side` is whole blocks of the piece, or lies inside one.
bool is_regular(const PieceAxes& piece, std::size_t axis, Interval side) {
  const Count block = piece.strides[axis].block;
  const Count start = side.begin - piece.box[axis].begin;
  return block == 0 || (start % block == 0 && side.size() % block == 0) ||
         start / block == (start + side.size() - 1) / block;
}

/// The effective block size along a regular side: the whole side, if it lies inside one block.
Count block_within(const Stride& stride, Interval side) {
  return stride.blocked() ? std::min(stride.block, side.size()) : side.size();
}

/// The index at which to cut `side`, if no single nest of loops can walk it in both pieces.
std::optional<Count> needed_cut(const PieceAxes& from, const PieceAxes& to, std::size_t axis,
                                Interval side) {
  if (side.size() == 1 || (!from.strides[axis].blocked() && !to.strides[axis].blocked())) {
    return std::nullopt;
  }
  for (const PieceAxes* piece : {&from, &to}) {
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

/// Puts the loops in the order of `from`, and joins those that both sides allow.
void merge(PerAxis<PairedLoop>& loops) {
  if (loops.size() < 2) {
    return;
  }
  std::ranges::sort(loops, std::greater{}, [](const PairedLoop& loop) {
    return std::pair(loop.from_stride, loop.to_stride);
  });
  PairedLoop* last = loops.begin();
  for (const PairedLoop& loop : std::span(loops).subspan(1)) {
    if (last->from_stride == loop.count * loop.from_stride &&
        last->to_stride == loop.count * loop.to_stride) {
      *last = {last->count * loop.count, loop.from_stride, loop.to_stride};
    } else {
      *++last = loop;
    }
  }
  loops.resize(last + 1 - loops.begin());
}

/// Adds the loops that walk a regular side in both pieces.
void add_loops(PerAxis<PairedLoop>& loops, const Stride& from, const Stride& to, Interval side) {
  if (!from.blocked() && !to.blocked()) {
    loops.push_back({side.size(), from.step, to.step});
    return;
  }
  const Count from_block = block_within(from, side);
  const Count to_block = block_within(to, side);
  Count step = 1;
  for (const Count span :
       {std::min(from_block, to_block), std::max(from_block, to_block), side.size()}) {
    if (span > step) {
      loops.push_back({span / step, from.distance(step), to.distance(step)});
    }
    step = span;
  }
}

Overlap regular_overlap(const PieceAxes& from, const PieceAxes& to, std::span<const Interval> box) {
  Overlap overlap{from.buffer, from.offset, to.buffer, to.offset, {}};
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    const Interval side = box[axis];
    overlap.from_offset += from.strides[axis].distance(side.begin - from.box[axis].begin);
    overlap.to_offset += to.strides[axis].distance(side.begin - to.box[axis].begin);
    if (side.size() > 1) {
      add_loops(overlap.loops, from.strides[axis], to.strides[axis], side);
    }
  }
  merge(overlap.loops);
  return overlap;
}

/// Cuts the common box of two pieces until each part is one nest of loops.
template <class Visit>
void for_each_regular_overlap(const PieceAxes& from, const PieceAxes& to, const Visit& visit) {
  Box box(from.box.size());
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    box[axis] = intersection(from.box[axis], to.box[axis]);
  }
  for (std::vector<Box> pending;; pending.pop_back()) {
    const std::span<Interval> sides = box;
    for (std::size_t axis = 0; axis < sides.size(); ++axis) {
      while (const std::optional<Count> cut = needed_cut(from, to, axis, sides[axis])) {
        pending.push_back(box);
        pending.back()[axis].begin = *cut;
        sides[axis].end = *cut;
      }
    }
    visit(regular_overlap(from, to, sides));
    if (pending.empty()) {
      return;
    }
    box = pending.back();
  }
}

auto elements_and_order(const Piece* piece) {
  return std::tie(piece->box, piece->strides);
}

/// Orders pieces of one rank by their boxes, and then by their strides.
bool is_before(const Piece* a, const Piece* b) {
  const auto [in_a, in_b] = std::mismatch(a->box.begin(), a->box.end(), b->box.begin());
  return in_a != a->box.end() ? *in_a < *in_b : a->strides < b->strides;
}

}  // namespace

Overlaps::Overlaps(const Layout& from, const Layout& to) : m_from(from) {
  ensure(from.shape == to.shape, "two layouts of one tensor differ in shape");
  m_sorted.reserve(to.pieces.size());
  for (const Piece& piece : to.pieces) {
    m_sorted.push_back(&piece);
  }
  std::ranges::stable_sort(m_sorted,
                           [](const Piece* a, const Piece* b) { return is_before(a, b); });
  for_each_stretch(std::span(m_sorted), elements_and_order,
                   [&](Duplicates duplicates) { m_targets.push_back(duplicates); });
  find_pairs();
}

void Overlaps::find_pairs() {
  const auto target_box = [](Duplicates duplicates) -> const Box& {
    return duplicates.front()->box;
  };
  const Count sources = std::ssize(m_from.pieces);
  const Count targets = std::ssize(m_targets);
  // Indexing a box costs more than looking one up, so the side with fewer is indexed.
  const bool indexes_sources = sources < targets;
  const BoxIndex index =
      indexes_sources ? BoxIndex(m_from.pieces, &Piece::box) : BoxIndex(m_targets, target_box);
  std::vector<Count> found;
  for (Count query = 0; query < std::max(sources, targets); ++query) {
    index.find(indexes_sources ? target_box(m_targets[query]) : m_from.pieces[query].box, found);
    for (const Count other : found) {
      m_pairs.push_back(indexes_sources ? Pair{other, query} : Pair{query, other});
    }
    check_piece_count(m_pairs.size());
  }
  if (indexes_sources) {
    counting_sort(m_pairs, sources, &Pair::source);
  }
  counting_sort(m_pairs, targets, &Pair::target);
}

std::size_t Overlaps::least_count() const {
  std::size_t count = 0;
  for (const Pair& pair : m_pairs) {
    count += m_targets[pair.target].size();
  }
  return count;
}

void Overlaps::for_each(const std::function<void(const Overlap&)>& visit) const {
  for (const Pair& pair : m_pairs) {
    const Duplicates duplicates = m_targets[pair.target];
    const PieceAxes first(*duplicates.front());
    for_each_regular_overlap(PieceAxes(m_from.pieces[pair.source]), first, [&](Overlap overlap) {
      const Count inside = overlap.to_offset - first.offset;
      for (const Piece* duplicate : duplicates) {
        overlap.to_buffer = duplicate->buffer;
        overlap.to_offset = duplicate->offset + inside;
        visit(overlap);
      }
    });
  }
}

}  // namespace tilesim
