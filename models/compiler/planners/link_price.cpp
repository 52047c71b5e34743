#include "models/compiler/planners/link_price.hpp"

#include "models/fabric/fabric.hpp"

namespace tilesim::compiler {

void LinkPrice::add(Count from, Count to, fabric::Flow flow) {
  const fabric::Route route = m_network.route(from, to, flow);
  Cycles latency;
  for (const fabric::Hop& hop : route.hops) {
    latency += hop.latency;
    Cycles& load = m_loads[hop.link];
    load += hop.holding;
    m_busiest = std::max(m_busiest, load);
  }
  m_sync = std::max(m_sync, m_network.sync(from, to));
  m_latency = std::max(m_latency, latency);
  m_busiest = std::max(m_busiest, route.issuing);
}

void LinkPrice::add_to(Breakdown& cycles, const std::string& phase, Bytes at_port,
                       Count times) const {
  if (m_loads.empty()) {
    return;
  }
  const Cycles at_ports = fabric::make_fabric(m_machine)->streaming(at_port);
  cycles.add(phase, Activity::Sync, m_sync * times);
  cycles.add(phase, Activity::Exchange, (m_latency + m_busiest + at_ports) * times);
}

}  // namespace tilesim::compiler
