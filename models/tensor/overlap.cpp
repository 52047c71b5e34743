#include "models/tensor/overlap.hpp"

#include <numeric>
#include <optional>

#include "models/core/counting_sort.hpp"
#include "models/core/errors.hpp"
#include "models/core/stretches.hpp"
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

/// The index at which to cut `side`, if no single nest of loops can walk it in both pieces.
std::optional<Count> needed_cut(const Piece& from, const Piece& to, std::size_t axis,
                                Interval side) {
  if (side.size() == 1 || (!from.strides[axis].blocked() && !to.strides[axis].blocked())) {
    return std::nullopt;
  }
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

Overlap regular_overlap(const Piece& from, const Piece& to, const Box& box) {
  Overlap overlap{from.buffer, from.offset_of(box), to.buffer, to.offset_of(box), {}};
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    const Stride& from_stride = from.strides[axis];
    const Stride& to_stride = to.strides[axis];
    const Count from_block = block_within(from_stride, box[axis]);
    const Count to_block = block_within(to_stride, box[axis]);
    Count step = 1;
    for (const Count span :
         {std::min(from_block, to_block), std::max(from_block, to_block), box[axis].size()}) {
      if (span > step) {
        overlap.loops.push_back(
            {span / step, from_stride.distance(step), to_stride.distance(step)});
      }
      step = span;
    }
  }
  merge(overlap.loops);
  return overlap;
}

/// Cuts the common box of two pieces until each part is one nest of loops.
template <class Visit>
void for_each_regular_overlap(const Piece& from, const Piece& to, const Visit& visit) {
  std::vector<Box> pending;
  for (Box box = intersection(from.box, to.box);; pending.pop_back()) {
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      while (const std::optional<Count> cut = needed_cut(from, to, axis, box[axis])) {
        pending.push_back(box);
        pending.back()[axis].begin = *cut;
        box[axis].end = *cut;
      }
    }
    visit(regular_overlap(from, to, box));
    if (pending.empty()) {
      return;
    }
    box = pending.back();
  }
}

auto elements_and_order(const Piece* piece) {
  return std::tie(piece->box, piece->strides);
}

}  // namespace

Overlaps::Overlaps(const Layout& from, const Layout& to) : m_from(from) {
  ensure(from.shape == to.shape, "two layouts of one tensor differ in shape");
  m_sorted.reserve(to.pieces.size());
  for (const Piece& piece : to.pieces) {
    m_sorted.push_back(&piece);
  }
  std::ranges::stable_sort(m_sorted, {}, elements_and_order);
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
    const Piece& first = *duplicates.front();
    for_each_regular_overlap(m_from.pieces[pair.source], first, [&](Overlap overlap) {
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
