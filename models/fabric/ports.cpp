#include "models/fabric/ports.hpp"

namespace tilesim::fabric {
namespace {

TileId partner_of(TileId tile) {
  return id_at<TileId>(index(tile) ^ 1);
}

bool reaches_whole_pairs(TileId sender, std::span<const TileId> receivers) {
  for (std::size_t i = 0; i < receivers.size(); ++i) {
    const TileId partner = partner_of(receivers[i]);
    if (i + 1 < receivers.size() && receivers[i + 1] == partner) {
      ++i;
    } else if (partner != sender) {
      return false;
    }
  }
  return true;
}

}  // namespace

PortUse port_use_of(const Exchange& exchange, const Message& message, const Machine& machine) {
  const std::span<const TileId> receivers = exchange.receivers(message);
  const TileId partner = partner_of(message.sender);
  const bool paired = receivers.size() > 1 && message.double_words &&
                      machine.exchange.tiles_per_bus == 2 && index(partner) < machine.tiles &&
                      reaches_whole_pairs(message.sender, receivers);
  const Count rate = machine.exchange.bytes_per_cycle * (paired ? 2 : 1);
  return {message.sender, paired ? partner : message.sender,
          ceil_div(checked_product(message.words, word_bytes), rate), receivers};
}

PortLoads::PortLoads(std::span<const PortUse> uses, Count tiles) : send(tiles), receive(tiles) {
  const auto add = [](Count& load, Count cycles) { load = checked_sum(load, cycles); };
  for (const PortUse& use : uses) {
    add(send[index(use.sender)], use.cycles);
    if (use.lender != use.sender) {
      add(send[index(use.lender)], use.cycles);
    }
    for (const TileId receiver : use.receivers) {
      add(receive[index(receiver)], use.cycles);
    }
  }
}

}  // namespace tilesim::fabric
