#include "models/hardware/exchange_fabric.hpp"

#include <utility>

namespace tilesim::hardware {

ExchangeFabric::ExchangeFabric(const sc_core::sc_module_name& name, ChipContext& chip)
    : sc_module(name), m_chip(chip), m_last_carried(chip.program.tile_sets.size(), -1) {}

const Cycles* ExchangeFabric::time_in(StatementId exchange, TileId tile) {
  return m_chip.statements[index(exchange)].action->times.of(tile);
}

void ExchangeFabric::carry(StatementId exchange, SyncPoint sync) {
  if (std::exchange(m_last_carried[index(sync.set)], sync.number) == sync.number) {
    return;
  }
  if (m_chip.memory) {
    m_chip.memory->deliver(exchange);
  }
}

}  // namespace tilesim::hardware
