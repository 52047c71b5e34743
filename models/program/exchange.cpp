#include "models/program/exchange.hpp"

#include <algorithm>

#include "models/core/errors.hpp"

namespace tilesim {

void Exchange::begin_message(const Message& given, std::span<const TileId> receivers,
                             std::size_t regions) {
  ensure(m_regions.size() + regions * (receivers.size() + 1) <= INT32_MAX &&
             m_receivers.size() + receivers.size() <= INT32_MAX,
         "an exchange has more parts than it can number");
  // Field by field, since copying a struct that was only just written stalls the processor.
  Message& message = m_messages.emplace_back();
  message.sender = given.sender;
  message.wave = given.wave;
  message.payload = given.payload;
  message.words = given.words;
  message.double_words = given.double_words;
  message.first_receiver = static_cast<std::int32_t>(m_receivers.size());
  message.receiver_count = static_cast<std::int32_t>(receivers.size());
  message.first_region = static_cast<std::int32_t>(m_regions.size());
  message.region_count = static_cast<std::int32_t>(regions);
  if (receivers.size() == 1) {
    m_receivers.push_back(receivers.front());
  } else {
    m_receivers.insert(m_receivers.end(), receivers.begin(), receivers.end());
  }
}

void Exchange::add(const Message& message, std::span<const TileId> receivers,
                   std::span<Region> regions) {
  ensure(regions.size() % (receivers.size() + 1) == 0, "a receiver lacks a destination");
  begin_message(message, receivers, regions.size() / (receivers.size() + 1));
  std::ranges::move(regions, std::back_inserter(m_regions));
}

void Exchange::add_alike(const Message& message, std::span<const TileId> receivers,
                         const Region& source, std::span<const VariableId> targets, Count offset) {
  m_targets.resize(m_receivers.size());
  m_targets.insert(m_targets.end(), targets.begin(), targets.end());
  begin_message(message, receivers, 1);
  m_messages.back().lands_alike = true;
  m_regions.push_back(source);
  m_regions.push_back({targets.front(), offset, source.run});
}

void Exchange::make_room_for(std::size_t messages, std::size_t receivers, std::size_t regions) {
  const auto extend = [](auto& items, std::size_t more) {
    // Doubling keeps the copying linear when an exchange has many waves.
    if (items.size() + more > items.capacity()) {
      items.reserve(std::max(items.size() + more, 2 * items.size()));
    }
  };
  extend(m_messages, messages);
  extend(m_receivers, receivers);
  extend(m_regions, regions);
}

void Exchange::set_sending_order(std::vector<std::int32_t> order) {
  ensure(order.size() == m_messages.size(), "an order leaves out a message");
  m_order = std::move(order);
}

}  // namespace tilesim
