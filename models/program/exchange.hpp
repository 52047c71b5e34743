#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "models/program/region.hpp"

namespace tilesim {

/// Data that one tile sends, once, to one set of other tiles.
struct Message {
  TileId sender{};
  /// The message's wave: one operand's messages, whose sets of receivers are equal or disjoint.
  std::int32_t wave = 0;
  Bytes payload{};
  Count words = 0;            ///< The size on the wire, with each region rounded up to whole words.
  bool double_words = false;  ///< The data are whole, aligned 8-byte units at both ends.

  // The fields below are set by the Exchange.
  bool lands_alike = false;
  std::int32_t first_receiver = 0;
  std::int32_t receiver_count = 0;
  std::int32_t first_region = 0;
  std::int32_t region_count = 0;
};

/// A movement of data between one chip's tiles: a sync, and then messages, which claim their
/// ports in a set order.
class Exchange {
 public:
  /// Adds a message. `receivers` must be ascending. `regions` lists the sender's regions, and then
  /// as many for each receiver in turn. Raw traffic has none.
  void add(const Message& message, std::span<const TileId> receivers,
           std::span<Region> regions = {});

  /// The same in steps, which spares copying the regions: first the message, each of whose ends has
  /// `regions` regions, and then every one of those.
  void begin_message(const Message& given, std::span<const TileId> receivers, std::size_t regions);
  void add_region(Region&& region) { m_regions.push_back(std::move(region)); }

  /// Adds a message whose one run lands at the same `offset` in each receiver's variable of
  /// `targets`. This saves storing a region per receiver.
  void add_alike(const Message& message, std::span<const TileId> receivers, const Region& source,
                 std::span<const VariableId> targets, Count offset);

  /// Reserves memory for so many more messages, receivers and regions.
  void make_room_for(std::size_t messages, std::size_t receivers, std::size_t regions);

  void set_wave(std::size_t message, std::int32_t wave) { m_messages[message].wave = wave; }

  /// `order` lists the positions of all the messages. Until it is set, they go as they were added.
  void set_sending_order(std::vector<std::int32_t> order);

  /// In the order of adding, which is that of their regions in memory.
  std::span<const Message> messages() const { return m_messages; }

  template <class Visit>
  void for_each_in_sending_order(const Visit& visit) const {
    if (m_order.empty()) {
      std::ranges::for_each(m_messages, visit);
    }
    // The order jumps about in memory, so each message and then its receivers are fetched early.
    constexpr std::size_t lead = 8;
    for (std::size_t i = 0; i < m_order.size(); ++i) {
      if (i + 2 * lead < m_order.size()) {
        __builtin_prefetch(&m_messages[m_order[i + 2 * lead]]);
        __builtin_prefetch(receivers(m_messages[m_order[i + lead]]).data());
      }
      visit(m_messages[m_order[i]]);
    }
  }

  std::span<const TileId> receivers(const Message& message) const {
    return std::span(m_receivers).subspan(message.first_receiver, message.receiver_count);
  }
  std::span<const Region> sources(const Message& message) const {
    return std::span(m_regions).subspan(message.first_region, message.region_count);
  }
  /// The variable of each receiver, if the message `lands_alike`.
  std::span<const VariableId> targets(const Message& message) const {
    return std::span(m_targets).subspan(message.first_receiver, message.receiver_count);
  }
  /// Visits the regions that one receiver writes. `receiver` is an index into the message's
  /// receivers.
  template <class Visit>
  void for_each_destination(const Message& message, Count receiver, const Visit& visit) const {
    if (message.lands_alike) {
      const Region& landing = m_regions[message.first_region + 1];
      visit(Region{targets(message)[receiver], landing.offset, landing.run});
      return;
    }
    const Count first = message.first_region + (receiver + 1) * message.region_count;
    std::ranges::for_each(std::span(m_regions).subspan(first, message.region_count), visit);
  }

  /// Visits each variable that the messages read or write, many of them more than once.
  template <class Visit>
  void for_each_variable(const Visit& visit) const {
    for (const Region& region : m_regions) {
      visit(region.variable);
    }
    for (const Message& message : m_messages) {
      if (message.lands_alike) {
        std::ranges::for_each(targets(message), visit);
      }
    }
  }

 private:
  std::vector<Message> m_messages;
  std::vector<std::int32_t> m_order;
  std::vector<TileId> m_receivers;
  /// Parallel to `m_receivers`, for messages added by `add_alike`.
  std::vector<VariableId> m_targets;
  std::vector<Region> m_regions;
};

}  // namespace tilesim
