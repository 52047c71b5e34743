#include "models/program/exchange.hpp"

#include <algorithm>

#include "models/core/errors.hpp"

namespace tilesim {

void Exchange::add(Message message, std::span<const TileId> receivers, std::span<Region> regions) {
  ensure(regions.size() % (receivers.size() + 1) == 0, "a receiver lacks a destination");
  ensure(m_regions.size() + regions.size() <= INT32_MAX &&
             m_receivers.size() + receivers.size() <= INT32_MAX,
         "an exchange has more parts than it can number");
  message.first_receiver = static_cast<std::int32_t>(m_receivers.size());
  message.receiver_count = static_cast<std::int32_t>(receivers.size());
  message.first_region = static_cast<std::int32_t>(m_regions.size());
  message.region_count = static_cast<std::int32_t>(regions.size() / (receivers.size() + 1));
  m_messages.push_back(message);
  m_receivers.insert(m_receivers.end(), receivers.begin(), receivers.end());
  std::ranges::move(regions, std::back_inserter(m_regions));
}

void Exchange::add_alike(Message message, std::span<const TileId> receivers, const Region& source,
                         std::span<const VariableId> targets, Count offset) {
  m_targets.resize(m_receivers.size());
  m_targets.insert(m_targets.end(), targets.begin(), targets.end());
  add(message, receivers);
  m_messages.back().lands_alike = true;
  m_messages.back().region_count = 1;
  m_regions.push_back(source);
  m_regions.push_back({{}, offset, source.run});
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
