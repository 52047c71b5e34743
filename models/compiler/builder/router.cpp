#include "models/compiler/builder/router.hpp"

#include <algorithm>
#include <utility>

#include "models/core/counting_sort.hpp"
#include "models/core/stretches.hpp"
#include "models/kernels/copy.hpp"

namespace tilesim::compiler {

void copy_on_tiles(Builder& builder, std::vector<Copy> copies, const std::string& phase) {
  if (copies.empty()) {
    return;
  }
  const auto vertex_of = [&](const Copy& copy) {
    const Variable& variable = builder[copy.to.variable];
    return std::pair(variable.tile, variable.type);
  };
  // A Copy is large, so sort indices instead.
  using Entry = std::pair<std::pair<TileId, ElementType>, std::size_t>;
  std::vector<Entry> order;
  order.reserve(copies.size());
  for (const Copy& copy : copies) {
    order.emplace_back(vertex_of(copy), order.size());
  }
  const auto type_of = [](const Entry& entry) { return entry.first.second; };
  if (!std::ranges::is_sorted(order, {}, type_of)) {
    std::ranges::stable_sort(order, {}, type_of);
  }
  counting_sort(order, builder.machine().tiles,
                [](const Entry& entry) { return index(entry.first.first); });
  std::vector<Launch> launches;
  for_each_stretch(std::span(order), &Entry::first, [&](std::span<Entry> together) {
    const auto [tile, type] = together.front().first;
    std::vector<Copy> own;
    own.reserve(together.size());
    for (const Entry& entry : together) {
      own.push_back(std::move(copies[entry.second]));
    }
    launches.push_back({tile, std::make_unique<kernels::CopyVertex>(type, std::move(own))});
  });
  builder.compute(phase, std::move(launches), Activity::Rearranging);
}

Fragment copy_fragment(const Builder& parent, std::span<const VariableTable> tables,
                       const std::string& phase) {
  Builder builder = parent.for_fragment();
  std::vector<Copy> copies;
  for (const VariableTable& table : tables) {
    const std::vector<VariableId> from = builder.add_parameter(table);
    const std::vector<VariableId> to = builder.add_parameter(table);
    for (std::size_t i = 0; i < table.size(); ++i) {
      if (const Count elements = table[i].elements; elements > 0) {
        copies.push_back({{from[i], 0, elements}, {to[i], 0, elements}});
      }
    }
  }
  copy_on_tiles(builder, std::move(copies), phase);
  return std::move(builder).finish_fragment();
}

void Router::add_wave(std::vector<Copy> copies) {
  m_parts.reserve(copies.size());
  for_each_stretch(std::span(copies), &Copy::from, [&](std::span<Copy> same_source) {
    if (same_source.size() == 1) {
      add_unicast(same_source.front());
    } else {
      add_multicast(same_source);
    }
  });

  const Count tiles = m_builder.machine().tiles;
  counting_sort(m_parts, tiles, [](const Part& part) { return index(part.sender); });
  counting_sort(m_parts, tiles + std::ssize(m_receiver_sets), &Part::receiver_set);
  m_exchange.make_room_for(m_parts.size(), copies.size(), m_parts.size() + copies.size());
  const auto message_of = [](const Part& part) {
    return std::pair(part.receiver_set, part.sender);
  };
  for_each_stretch(std::span(m_parts), message_of,
                   [&](std::span<Part> parts) { add_message(parts); });
  m_parts.clear();
  ++m_wave;
}

void Router::emit(const std::string& exchange_phase, const std::string& copy_phase) && {
  // Local copies join the packing or unpacking statement, to save a statement of their own.
  std::vector<Copy>& company = m_unpacking.empty() && !m_packing.empty() ? m_packing : m_unpacking;
  std::ranges::move(m_local, std::back_inserter(company));
  copy_on_tiles(m_builder, std::move(m_packing), copy_phase);
  m_builder.exchange(exchange_phase, std::move(m_exchange), m_activity);
  copy_on_tiles(m_builder, std::move(m_unpacking), copy_phase);
}

bool Router::is_sendable(const Region& region, ElementType type) const {
  if (region.loops.empty()) {
    return region.starts_aligned(type, word_bytes);
  }
  return region.is_whole(type, word_bytes) &&
         m_builder.fabric().sends_runs_of(bytes_of(type, region.run));
}

bool Router::is_receivable(const Copy& copy) const {
  const Variable& variable = m_builder[copy.to.variable];
  return is_sendable(copy.to, variable.type) && (fills(variable.type, copy.to.run, word_bytes) ||
                                                 copy.padded || copy.to.end() == variable.elements);
}

/// Reserves aligned space for a region's elements in a staging buffer on its tile.
Region Router::stage(const Region& region, std::vector<std::optional<VariableId>>& buffers) {
  const Variable variable = m_builder[region.variable];
  if (!m_buffer_storage) {
    m_buffer_storage = m_builder.temporary_storage("messages", Purpose::ExchangeBuffer);
  }
  buffers.resize(m_builder.machine().tiles);
  std::optional<VariableId>& buffer = buffers[index(variable.tile)];
  if (!buffer || m_builder[*buffer].type != variable.type) {
    buffer = m_builder.add_variable(variable.tile, variable.type, 0, *m_buffer_storage);
  }
  return m_builder.extend(*buffer, region.elements());
}

void Router::add_unicast(Copy& copy) {
  if (tile_of(copy.from) == tile_of(copy.to)) {
    m_local.push_back(std::move(copy));
  } else {
    add_part({&copy, 1});
  }
}

void Router::add_multicast(std::span<Copy> copies) {
  const auto receiver_of = [&](const Copy& copy) { return tile_of(copy.to); };
  if (!std::ranges::is_sorted(copies, {}, receiver_of)) {
    std::ranges::stable_sort(copies, {}, receiver_of);
  }
  const TileId sender = tile_of(copies.front().from);
  std::size_t remote = 0;
  std::vector<Copy> repeated;
  for (Copy& copy : copies) {
    if (receiver_of(copy) == sender) {
      m_local.push_back(std::move(copy));
    } else if (remote > 0 && receiver_of(copies[remote - 1]) == receiver_of(copy)) {
      repeated.push_back(std::move(copy));
    } else if (Copy& place = copies[remote++]; &place != &copy) {
      place = std::move(copy);
    }
  }
  // A tile that needs the data twice gets a second message.
  for (std::size_t i = 0; i < repeated.size(); ++i) {
    copies[remote + i] = std::move(repeated[i]);
    add_part(copies.subspan(remote + i, 1));
  }
  if (remote > 0) {
    add_part(copies.first(remote));
  }
}

/// Ends that the fabric cannot reach directly are replaced with staging buffers.
void Router::add_part(std::span<Copy> copies) {
  Region& source = copies.front().from;
  m_parts.push_back({tile_of(source), receiver_set_of(copies), copies.data()});
  if (!is_sendable(source, m_builder[source.variable].type)) {
    const Region staged = stage(source, m_send_buffers);
    m_packing.push_back({std::exchange(source, staged), staged});
  }
  for (Copy& copy : copies) {
    if (!is_receivable(copy)) {
      const Region staged = stage(copy.to, m_receive_buffers);
      m_unpacking.push_back({staged, std::exchange(copy.to, staged)});
    }
  }
}

std::int32_t Router::receiver_set_of(std::span<const Copy> copies) {
  if (copies.size() == 1) {
    return static_cast<std::int32_t>(tile_of(copies.front().to));
  }
  std::vector<TileId> tiles;
  tiles.reserve(copies.size());
  for (const Copy& copy : copies) {
    tiles.push_back(tile_of(copy.to));
  }
  const auto next =
      static_cast<std::int32_t>(m_builder.machine().tiles + std::ssize(m_receiver_sets));
  const auto [entry, is_new] = m_receiver_set_numbers.try_emplace(std::move(tiles), next);
  if (is_new) {
    m_receiver_sets.push_back(&entry->first);
  }
  return entry->second;
}

void Router::add_message(std::span<const Part> parts) {
  const Count receiver_set = parts.front().receiver_set;
  const auto only = id_at<TileId>(receiver_set);
  const Count tiles = m_builder.machine().tiles;
  const std::span<const TileId> receivers = receiver_set < tiles
                                                ? std::span(&only, 1)
                                                : std::span(*m_receiver_sets[receiver_set - tiles]);

  Message message{.sender = parts.front().sender, .wave = m_wave, .double_words = true};
  for (const Part& part : parts) {
    const Region& source = part.copies->from;
    const ElementType type = m_builder[source.variable].type;
    const Bytes bytes = bytes_of(type, source.elements());
    message.payload += bytes;
    message.words += ceil_div(bytes.count(), word_bytes);
    const auto is_aligned = [&](const Copy& copy) {
      return copy.to.is_whole(type, vector_word_bytes);
    };
    message.double_words = message.double_words && source.is_whole(type, vector_word_bytes) &&
                           std::all_of(part.copies, part.copies + receivers.size(), is_aligned);
  }
  m_exchange.begin_message(message, receivers, parts.size());
  for (const Part& part : parts) {
    m_exchange.add_region(std::move(part.copies->from));
  }
  for (std::size_t receiver = 0; receiver < receivers.size(); ++receiver) {
    for (const Part& part : parts) {
      m_exchange.add_region(std::move(part.copies[receiver].to));
    }
  }
}

}  // namespace tilesim::compiler
