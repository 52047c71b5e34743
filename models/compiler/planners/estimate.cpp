#include "models/compiler/planners/estimate.hpp"

#include <algorithm>

#include "models/fabric/fabric.hpp"

namespace tilesim::compiler {

void ExchangeEstimate::send(TileId tile, Bytes bytes) {
  m_sent[index(tile)] += bytes;
  m_has_messages = true;
}

void ExchangeEstimate::add_to(Breakdown& cycles, const std::string& phase, Cycles latency) const {
  if (!m_has_messages) {
    return;
  }
  const Bytes busiest = std::max(std::ranges::max(m_sent), std::ranges::max(m_received));
  cycles.add(phase, Activity::Sync, m_machine.sync.cycles);
  cycles.add(phase, Activity::Exchange,
             latency + fabric::make_fabric(m_machine)->streaming(busiest));
}

}  // namespace tilesim::compiler
