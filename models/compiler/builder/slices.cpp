#include "models/compiler/builder/slices.hpp"

#include "models/compiler/builder/router.hpp"

namespace tilesim::compiler {

Slice add_slice(Layout& layout, const Piece& whole, std::vector<TileId> tiles, Count grain,
                Count least_elements) {
  const Count first = std::ssize(layout.buffers);
  const Count elements = volume(whole.box);
  const Box real = whole_box(layout.shape);
  for (const Interval stretch :
       split_evenly(elements, {grain, std::ssize(tiles), least_elements})) {
    for (Piece& padded : at_addresses(whole, stretch)) {
      padded.buffer = std::ssize(layout.buffers);
      padded.offset -= stretch.begin;
      if (const Box box = intersection(padded.box, real); box == padded.box) {
        layout.pieces.push_back(std::move(padded));
      } else {
        std::ranges::move(clip(padded, box), std::back_inserter(layout.pieces));
      }
    }
    layout.buffers.push_back({tiles[layout.buffers.size() - first], stretch.size()});
  }
  return {elements, std::move(tiles), {first, std::ssize(layout.buffers)}};
}

Slice add_operand_slice(Layout& layout, const Piece& whole, std::vector<TileId> users,
                        ElementType type, Count grain) {
  return add_slice(layout, whole, std::move(users), grain, least_bytes_per_tile / size_of(type));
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
  std::vector<VariableId> by_tile(m_builder.machine().tiles);
  for (const Slice& slice : slices) {
    const std::span<const VariableId> own = stretches.first(slice.buffers.size());
    stretches = stretches.subspan(own.size());
    if (slice.users.size() == 1) {
      by_tile[index(slice.users.front())] = own.front();
      continue;
    }
    std::vector<VariableId> targets;
    for (const TileId user : slice.users) {
      targets.push_back(m_builder.add_variable(user, type, slice.elements, storage));
      by_tile[index(user)] = targets.back();
    }
    add_multicasts(own, slice.users, std::move(targets));
  }
  ++m_wave;
  return by_tile;
}

/// Multicasts stretch i from user i to the other users. The sender is swapped to the front of both
/// lists, which leaves the receivers behind it in ascending order.
void Gatherer::add_multicasts(std::span<const VariableId> stretches, std::vector<TileId> users,
                              std::vector<VariableId> targets) {
  Count offset = 0;
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    std::swap(users.front(), users[i]);
    std::swap(targets.front(), targets[i]);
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
