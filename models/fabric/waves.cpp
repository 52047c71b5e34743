#include "models/fabric/waves.hpp"

#include <algorithm>
#include <map>

namespace tilesim::fabric {
namespace {

/// Traffic that needs more waves is too irregular to gain from them, so the rest shares one last
/// wave.
constexpr std::int32_t most_waves = 8;

using Group = std::vector<TileId>;

Group with_sender(Group receivers, TileId sender) {
  receivers.insert(std::ranges::lower_bound(receivers, sender), sender);
  return receivers;
}

/// Gives a group the first wave in which none of its tiles is taken.
std::int32_t claim_wave(const Group& group, std::vector<std::vector<bool>>& taken) {
  for (std::int32_t wave = 0; wave < most_waves; ++wave) {
    if (std::ranges::none_of(group, [&](TileId tile) { return taken[wave][index(tile)]; })) {
      std::ranges::for_each(group, [&](TileId tile) { taken[wave][index(tile)] = true; });
      return wave;
    }
  }
  return most_waves;
}

}  // namespace

void find_waves(Exchange& exchange, Count tiles) {
  const std::span<const Message> messages = exchange.messages();
  if (std::ranges::all_of(messages, [](const Message& one) { return one.receiver_count == 1; })) {
    return;
  }
  const auto groups_of = [&](const Message& message) {
    const Group receivers(exchange.receivers(message).begin(), exchange.receivers(message).end());
    return std::pair(receivers,
                     receivers.size() > 1 ? with_sender(receivers, message.sender) : receivers);
  };
  std::map<Group, Count> mentions;
  for (const Message& message : messages) {
    const auto [receivers, everyone] = groups_of(message);
    ++mentions[receivers];
    ++mentions[everyone];
  }
  std::map<Group, std::int32_t> waves;
  std::vector<std::vector<bool>> taken(most_waves, std::vector<bool>(tiles));
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const auto [receivers, everyone] = groups_of(messages[i]);
    const Group& group = mentions[everyone] > mentions[receivers] ? everyone : receivers;
    const auto [entry, is_new] = waves.try_emplace(group);
    if (is_new) {
      entry->second = claim_wave(group, taken);
    }
    exchange.set_wave(i, entry->second);
  }
}

}  // namespace tilesim::fabric
