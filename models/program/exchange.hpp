#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/program/region.hpp"

namespace tilesim {

/// What one tile sends, once, to one set of other tiles.
struct Message {
  TileId sender{};
  std::int32_t wave = 0;  ///< One operand's messages, whose receiver sets are equal or disjoint.
  Bytes payload{};
  Count words = 0;            ///< On the wire, where each region ends on a whole word.
  bool double_words = false;  ///< The data are whole, aligned 8-byte units at both ends.

  // Set by Exchange::add.
  std::int32_t first_receiver = 0;
  std::int32_t receiver_count = 0;
  std::int32_t first_region = 0;
  std::int32_t region_count = 0;
};

/// One sync and the messages that follow it, in the order in which they claim their ports.
class Exchange {
 public:
  /// `receivers` ascend. `regions` are the sender's, then as many for each receiver in turn; raw
  /// traffic has none.
  void add(Message message, std::span<const TileId> receivers, std::span<Region> regions = {});

  void set_wave(std::size_t message, std::int32_t wave) { m_messages[message].wave = wave; }

  /// Message i becomes the one that was at `order[i]`.
  void reorder(std::span<const std::int32_t> order);

  std::span<const Message> messages() const { return m_messages; }

  std::span<const TileId> receivers(const Message& message) const {
    return std::span(m_receivers).subspan(message.first_receiver, message.receiver_count);
  }
  std::span<const Region> sources(const Message& message) const {
    return std::span(m_regions).subspan(message.first_region, message.region_count);
  }
  std::span<const Region> destinations(const Message& message, Count receiver) const {
    const Count first = message.first_region + (receiver + 1) * message.region_count;
    return std::span(m_regions).subspan(first, message.region_count);
  }

 private:
  std::vector<Message> m_messages;
  std::vector<TileId> m_receivers;
  std::vector<Region> m_regions;
};

}  // namespace tilesim
