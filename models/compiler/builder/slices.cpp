#include "models/compiler/builder/slices.hpp"

#include "models/compiler/builder/router.hpp"

namespace tilesim::compiler {

namespace {

/// Adds a piece to a layout, without the padding that lies outside its shape.
void add_real_part(Layout& layout, Piece padded) {
  if (const Box box = intersection(padded.box, whole_box(layout.shape)); box == padded.box) {
    layout.pieces.push_back(std::move(padded));
  } else {
    std::ranges::move(clip(padded, box), std::back_inserter(layout.pieces));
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
  for (const Interval stretch : stretches) {
    for (Piece& padded : at_addresses(whole, stretch)) {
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
                                      std::span<const VariableId> stretches,
                                      std::string_view role) {
  const StorageId storage = m_builder.temporary_storage(role, Purpose::ExchangeBuffer);
  const ElementType type = m_builder[stretches.front()].type;
  std::vector<VariableId> of_tiles(m_builder.machine().tiles);
  for (const Slice& slice : slices) {
    const std::span<const VariableId> own = stretches.first(slice.buffers.size());
    stretches = stretches.subspan(own.size());
    if (slice.users.size() == 1) {
      of_tiles[index(slice.users.front())] = own.front();
      continue;
    }
    std::vector<VariableId> targets;
    for (const TileId user : slice.users) {
      targets.push_back(m_builder.add_variable(user, type, slice.elements, storage));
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
    const Count i = user - slice.first_holder;
    const Variable& variable = m_builder[stretches[i]];
    const Region source{stretches[i], 0, variable.elements};
    const Region own{targets.front(), offset, source.run};
    const Bytes bytes = variable.bytes();
    m_exchange.add_alike({users.front(), m_wave, bytes, bytes.count() / word_bytes,
                          own.is_whole(variable.type, vector_word_bytes)},
                         std::span(users).subspan(1), source, std::span(targets).subspan(1),
                         offset);
    m_own_parts.push_back({source, own});
    offset += source.run;
  }
}

void Gatherer::emit(const std::string& phase) && {
  m_builder.exchange(phase, std::move(m_exchange));
  copy_on_tiles(m_builder, std::move(m_own_parts), phase);
}

}  // namespace tilesim::compiler
