#include "models/hardware/exchange_fabric.hpp"

#include <utility>

#include "models/exchange/ports.hpp"

namespace tilesim {

ExchangeFabric::ExchangeFabric(const sc_core::sc_module_name& name, ChipContext& chip)
    : sc_module(name),
      m_machine(chip.machine),
      m_program(chip.program),
      m_floorplan(m_machine.exchange, m_machine.tiles),
      m_timetables(chip.loaded.timetables),
      m_last_carried(m_program.tile_sets.size(), -1),
      m_traffic(chip.traffic) {}

void ExchangeFabric::attach(TileId tile, TileMemory& memory) {
  m_memories.resize(m_machine.tiles);
  m_memories[index(tile)] = &memory;
}

const Cycles* ExchangeFabric::time_in(StepId exchange, TileId tile) {
  return timetable_of(exchange).times.of(tile);
}

void ExchangeFabric::carry(StepId exchange, SyncPoint sync) {
  if (std::exchange(m_last_carried[index(sync.set)], sync.number) == sync.number) {
    return;
  }
  m_traffic.add(timetable_of(exchange).traffic);
  if (!m_memories.empty()) {
    move_data(m_program[exchange]);
  }
}

const Timetable& ExchangeFabric::timetable_of(StepId exchange) {
  const ActionId action = m_program[exchange].action;
  std::optional<Timetable>& timetable = m_timetables[index(action)];
  if (!timetable) {
    timetable = draw_up(std::get<Exchange>(m_program[action].content));
  }
  return *timetable;
}

Timetable ExchangeFabric::draw_up(const Exchange& exchange) const {
  Timetable timetable;
  Ports ports(m_floorplan);
  constexpr Count no_traffic = -1;
  std::vector<Count> last_word(m_machine.tiles, no_traffic);
  const auto keep_until = [&](TileId tile, Count cycle) {
    last_word[index(tile)] = std::max(last_word[index(tile)], cycle);
  };
  for (const Message& message : exchange.messages()) {
    const Claim claim = claim_of(exchange, message, m_machine);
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
  for (Count tile = 0; tile < m_machine.tiles; ++tile) {
    if (last_word[tile] != no_traffic) {
      timetable.times.add(id_at<TileId>(tile), Cycles(last_word[tile]));
    }
  }
  return timetable;
}

void ExchangeFabric::move_data(const Step& step) const {
  const auto& exchange = std::get<Exchange>(m_program[step.action].content);
  const auto memory_of = [&](TileId tile) -> TileMemory& {
    m_memories[index(tile)]->bind(m_program.binding_of(step));
    return *m_memories[index(tile)];
  };
  std::vector<std::byte> wire;
  for (const Message& message : exchange.messages()) {
    wire.clear();
    for (const Region& region : exchange.sources(message)) {
      memory_of(message.sender).read(region, wire);
    }
    for (Count i = 0; i < message.receiver_count; ++i) {
      TileMemory& memory = memory_of(exchange.receivers(message)[i]);
      std::span<const std::byte> rest = wire;
      exchange.for_each_destination(message, i, [&](const Region& region) {
        rest = memory.write(region, rest);
        memory.spoil_rest_of_word(region);
      });
    }
  }
}

}  // namespace tilesim
