#include "models/fabric/link_network.hpp"

#include <algorithm>

namespace tilesim::fabric {

const ChipGraph& LinkNetwork::domain_of(Count chip) const {
  const Count most = m_machine.link.domain_chips;
  const Count size = std::min(most, m_machine.chips - chip / most * most);
  return m_graphs.try_emplace(size, m_machine.link.topology, size).first->second;
}

bool LinkNetwork::share_domain(Count one, Count other) const {
  return one / m_machine.link.domain_chips == other / m_machine.link.domain_chips;
}

Hop LinkNetwork::hop(LinkId link, Picoseconds latency, BytesPerSecond rate, Count width,
                     Flow flow) const {
  const Cycles on_one_link =
      std::max({m_machine.cycles_of(flow.bytes, rate),
                m_machine.cycles_of(m_machine.link.packet_time * flow.packets), Cycles(1)});
  return {link, std::max(m_machine.cycles_of(latency), Cycles(1)),
          Cycles(ceil_div(on_one_link.count(), width))};
}

Route LinkNetwork::route_between_domains(Count from, Count to, Flow flow) const {
  using enum LinkId::Kind;
  const GatewayParameters& gateway = m_machine.gateway;
  const Cycles issuing = m_machine.cycles_of(m_machine.link.packet_time * flow.packets);
  const LinkId outward{.kind = FromGateway, .from = from / gateway.chips};
  const LinkId inward{.kind = ToGateway, .to = to / gateway.chips};
  return {issuing,
          {hop(outward, gateway.link_latency, gateway.link_bandwidth, 1, flow),
           hop(inward, Picoseconds(0), gateway.link_bandwidth, 1, flow)}};
}

Route LinkNetwork::route(Count from, Count to, Flow flow) const {
  if (!share_domain(from, to)) {
    return route_between_domains(from, to, flow);
  }
  const LinkParameters& link = m_machine.link;
  const ChipGraph& domain = domain_of(from);
  const Count first = from - from % link.domain_chips;
  const std::vector<Count> path = domain.route(from - first, to - first);
  Route route;
  bool has_rung = false;
  for (std::size_t i = 1; i < path.size(); ++i) {
    const bool is_rung = domain.is_rung(path[i - 1], path[i]);
    has_rung = has_rung || is_rung;
    route.hops.push_back(hop({.from = first + path[i - 1], .to = first + path[i]},
                             is_rung ? link.latency + link.rung_extra_latency : link.latency,
                             link.bandwidth, is_rung ? link.rung_width : 1, flow));
  }
  Picoseconds packet_time = link.packet_time;
  if (has_rung && route.hops.size() > 1) {
    packet_time = std::max(packet_time, link.turning_packet_time);
  } else if (has_rung && to < from) {
    packet_time = std::max(packet_time, link.return_packet_time);
  }
  route.issuing = m_machine.cycles_of(packet_time * flow.packets);
  return route;
}

Cycles LinkNetwork::sync(Count one, Count other) const {
  const auto cards_out = [&](Count chip) {
    return domain_of(chip).card_of(chip % m_machine.link.domain_chips);
  };
  const Picoseconds chain =
      m_machine.sync.card_latency * std::max(cards_out(one), cards_out(other));
  const Picoseconds crossing =
      share_domain(one, other) ? Picoseconds(0) : m_machine.gateway.link_latency;
  return m_machine.sync.global_cycles + m_machine.cycles_of(chain + crossing);
}

}  // namespace tilesim::fabric
