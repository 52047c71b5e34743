#include "models/hardware/exchange_fabric.hpp"

#include <utility>

#include "models/fabric/ports.hpp"

namespace tilesim {

ExchangeFabric::ExchangeFabric(const sc_core::sc_module_name& name, ChipContext& chip)
    : sc_module(name), m_chip(chip), m_last_carried(chip.program.tile_sets.size(), -1) {}

const Cycles* ExchangeFabric::time_in(StepId exchange, TileId tile) {
  return m_chip.steps[index(exchange)].times.of(tile);
}

void ExchangeFabric::carry(StepId exchange, SyncPoint sync) {
  if (std::exchange(m_last_carried[index(sync.set)], sync.number) == sync.number) {
    return;
  }
  m_chip.traffic.add(m_chip.loaded.traffic[index(m_chip.program[exchange].action)]);
  if (m_chip.memory) {
    m_chip.memory->deliver(exchange);
  }
}

Timetable timetable_of(const Exchange& exchange, const Machine& machine) {
  Timetable timetable;
  const Floorplan floorplan(machine.exchange, machine.tiles);
  Ports ports(floorplan);
  constexpr Count no_traffic = -1;
  std::vector<Count> last_word(machine.tiles, no_traffic);
  const auto keep_until = [&](TileId tile, Count cycle) {
    last_word[index(tile)] = std::max(last_word[index(tile)], cycle);
  };
  for (const Message& message : exchange.messages()) {
    const Claim claim = claim_of(exchange, message, machine);
    // An empty message brings its tiles to the sync, and takes no port.
    const bool empty = claim.cycles == 0;
    const Count sent = empty ? 0 : ports.send(claim);
    keep_until(message.sender, sent);
    for (const TileId receiver : claim.receivers) {
      keep_until(receiver, empty ? 0 : ports.receive_free(receiver));
    }
    timetable.traffic.exchange_sent += message.payload;
    timetable.traffic.exchange_received += message.payload * message.receiver_count;
  }
  for (Count tile = 0; tile < machine.tiles; ++tile) {
    if (last_word[tile] != no_traffic) {
      timetable.times.add(id_at<TileId>(tile), Cycles(last_word[tile]));
    }
  }
  return timetable;
}

}  // namespace tilesim
