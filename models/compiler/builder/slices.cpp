#include "models/compiler/builder/slices.hpp"

#include "models/compiler/builder/router.hpp"
#include "models/kernels/pointwise.hpp"

namespace tilesim::compiler {

namespace {

/// Adds a piece to a layout, without the padding that lies outside its shape.
void add_real_part(Layout& layout, Piece padded) {
  const auto lies_within = [](Interval side, Count size) {
    return side.begin >= 0 && side.end <= size;
  };
  if (std::ranges::equal(padded.box, layout.shape, lies_within)) {
    layout.pieces.push_back(std::move(padded));
  } else {
    std::ranges::move(clip(padded, intersection(padded.box, whole_box(layout.shape))),
                      std::back_inserter(layout.pieces));
  }
}

}  // namespace

Slice add_slice(Layout& layout, const Piece& whole, std::vector<TileId> tiles, Count grain,
                Count least_elements, Holders holders) {
  const Count first = std::ssize(layout.buffers);
  const Count elements = volume(whole.box);
  const std::vector<Interval> stretches =
      split_evenly(elements, {grain, std::ssize(tiles), least_elements});
  const Count first_holder =
      holders == Holders::Last ? std::ssize(tiles) - std::ssize(stretches) : 0;
  const AddressedPiece addressed(whole);
  std::vector<Piece> parts;
  for (const Interval stretch : stretches) {
    parts.clear();
    addressed.add_parts(stretch, parts);
    for (Piece& padded : parts) {
      padded.buffer = std::ssize(layout.buffers);
      padded.offset -= stretch.begin;
      add_real_part(layout, std::move(padded));
    }
    layout.buffers.push_back(
        {tiles[first_holder + std::ssize(layout.buffers) - first], stretch.size()});
  }
  return {elements, std::move(tiles), {first, std::ssize(layout.buffers)}, whole, first_holder};
}

Slice add_operand_slice(Layout& layout, const Piece& whole, std::vector<TileId> users,
                        ElementType type, Count grain, Holders holders) {
  return add_slice(layout, whole, std::move(users), grain, least_bytes_per_tile / size_of(type),
                   holders);
}

Layout gathered_layout(const Shape& shape, std::span<const Slice> slices) {
  Layout layout{shape, {}, {}};
  for (const Slice& slice : slices) {
    for (const TileId user : slice.users) {
      Piece copy = slice.whole;
      copy.buffer = std::ssize(layout.buffers);
      add_real_part(layout, std::move(copy));
      layout.buffers.push_back({user, slice.elements});
    }
  }
  return layout;
}

std::vector<VariableId> by_tile(std::span<const Slice> slices, std::span<const VariableId> gathered,
                                Count tiles) {
  std::vector<VariableId> variables(tiles);
  auto next = gathered.begin();
  for (const Slice& slice : slices) {
    for (const TileId user : slice.users) {
      variables[index(user)] = *next++;
    }
  }
  return variables;
}

bool are_few_users(Count users) {
  constexpr Count most_users = 7;
  return users > 1 && users <= most_users;
}

bool has_few_users(std::span<const Slice> slices) {
  return !slices.empty() && are_few_users(std::ssize(slices.front().users));
}

void add_partials(Layout& layout, Piece piece, Count row, TileId tile) {
  piece.buffer = std::ssize(layout.buffers);
  piece.box.insert(piece.box.begin(), Interval{row, row + 1});
  piece.strides.insert(piece.strides.begin(), Stride{});
  layout.buffers.push_back({tile, volume(piece.box)});
  layout.pieces.push_back(std::move(piece));
}

std::vector<VariableId> Gatherer::add(std::span<const Slice> slices,
                                      std::span<const VariableId> stretches, std::string_view role,
                                      std::optional<ElementType> type) {
  const ElementType stored = m_builder[stretches.front()].type;
  const bool casts = type && *type != stored;
  const StorageId storage = casts ? m_builder.temporary_storage("widened input")
                                  : m_builder.temporary_storage(role, Purpose::ExchangeBuffer);
  std::vector<VariableId> of_tiles(m_builder.machine().tiles);
  for (const Slice& slice : slices) {
    const std::span<const VariableId> own = stretches.first(slice.buffers.size());
    stretches = stretches.subspan(own.size());
    if (slice.users.size() == 1 && !casts) {
      of_tiles[index(slice.users.front())] = own.front();
      continue;
    }
    std::vector<VariableId> targets;
    for (const TileId user : slice.users) {
      targets.push_back(
          m_builder.add_variable(user, type.value_or(stored), slice.elements, storage));
      of_tiles[index(user)] = targets.back();
    }
    add_multicasts(own, slice, std::move(targets));
  }
  ++m_wave;
  return of_tiles;
}

/// Multicasts each stretch from its holder to the other users. The sender is swapped to the front
/// of both lists, which leaves the receivers behind it in ascending order.
void Gatherer::add_multicasts(std::span<const VariableId> stretches, const Slice& slice,
                              std::vector<VariableId> targets) {
  std::vector<TileId> users = slice.users;
  Count offset = 0;
  for (Count user = 0; user < slice.first_holder + std::ssize(stretches); ++user) {
    std::swap(users.front(), users[user]);
    std::swap(targets.front(), targets[user]);
    if (user < slice.first_holder) {
      continue;
    }
    const VariableId stretch = stretches[user - slice.first_holder];
    const Region own{targets.front(), offset, m_builder[stretch].elements};
    const Region source = fill_own_part({stretch, 0, own.run}, own);
    const ElementType type = m_builder[own.variable].type;
    const Bytes bytes = bytes_of(type, own.run);
    if (users.size() > 1) {
      m_exchange.add_alike({users.front(), m_wave, bytes, bytes.count() / word_bytes,
                            own.is_whole(type, vector_word_bytes)},
                           std::span(users).subspan(1), source, std::span(targets).subspan(1),
                           offset);
    }
    offset += own.run;
  }
}

/// Copies or casts a stretch into its holder's slice. Returns what that tile is to send.
Region Gatherer::fill_own_part(const Region& stretch, const Region& own) {
  const Variable from = m_builder[stretch.variable];
  const ElementType type = m_builder[own.variable].type;
  if (from.type == type) {
    m_own_parts.push_back({stretch, own});
    return stretch;
  }
  kernels::Segment segment{{own.variable, stretch.variable}, {own.offset, stretch.offset}};
  segment.loops.push_back({own.run, {1, 1}});
  const kernels::PointwiseKernel cast{kernels::PointwiseFunction::Cast, {type, from.type}};
  m_casts[m_wave].push_back(
      {from.tile, kernels::make_vertex(kernels::PointwiseTask{cast, {segment}})});
  return own;
}

void Gatherer::emit(const std::string& phase) && {
  for (auto& [wave, launches] : m_casts) {
    m_builder.compute(input_cast_phase, std::move(launches));
  }
  m_builder.exchange(phase, std::move(m_exchange));
  copy_on_tiles(m_builder, std::move(m_own_parts), phase);
}

}  // namespace tilesim::compiler
