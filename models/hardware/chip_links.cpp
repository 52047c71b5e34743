#include "models/hardware/chip_links.hpp"

#include "models/core/errors.hpp"

namespace tilesim::hardware {

ChipLinks::ChipLinks(const sc_core::sc_module_name& name, const Machine& machine,
                     Timeline& timeline)
    : sc_module(name),
      chips("chips", timeline, std::bind_front(&ChipLinks::serve, this)),
      m_timeline(timeline),
      m_network(machine) {}

ChipLinks::Way& ChipLinks::way_between(Count from, Count to) {
  const auto [known, is_new] = m_ways.try_emplace({from, to});
  Way& way = known->second;
  if (is_new) {
    way = {from, to, m_network.sync(from, to), {}};
    for (const fabric::Hop& hop : m_network.route(from, to, {}).hops) {
      way.wires.push_back(&m_wires.try_emplace(hop.link, m_timeline).first->second);
    }
  }
  return way;
}

void ChipLinks::serve(tlm::tlm_generic_payload& payload, Continuation respond) {
  const Request& request = Request::of(payload);
  Way& way = payload.is_write() ? way_between(request.chip, request.resource)
                                : way_between(request.resource, request.chip);
  End own{&payload, std::move(respond)};
  if (way.unmatched.empty() || way.unmatched.front().payload->is_write() == payload.is_write()) {
    way.unmatched.push_back(std::move(own));
    return;
  }
  End other = std::move(way.unmatched.front());
  way.unmatched.pop_front();
  if (payload.is_write()) {
    begin(way, std::move(own), std::move(other));
  } else {
    begin(way, std::move(other), std::move(own));
  }
}

void ChipLinks::begin(const Way& way, End sender, End receiver) {
  Request& write = Request::of(*sender.payload);
  Request& read = Request::of(*receiver.payload);
  ensure(write.bytes == read.bytes, "two chips disagree on the size of a transfer");
  std::ranges::copy(data_of(*sender.payload), data_of(*receiver.payload).begin());
  write.arrived = read.arrived = std::max(write.arrived, read.arrived);
  write.began = read.began = std::max(m_timeline.now(), write.arrived + way.sync);

  fabric::Route route = m_network.route(way.from, way.to, {write.bytes, write.sending_tiles});
  const auto movement = m_movements.insert(
      m_movements.end(),
      {way, std::move(sender), std::move(receiver), write, std::move(route.hops),
       std::max(write.least_cycles, read.least_cycles), write.began + route.issuing});
  m_timeline.at(write.began, [this, movement] { reserve_next_hop(movement); });
}

void ChipLinks::reserve_next_hop(MovementHandle movement) {
  Wire& wire = *movement->way.wires[movement->next_hop];
  wire.reserve(movement->request, movement->hops[movement->next_hop].holding,
               [this, movement](Cycles start) { cross(movement, start); });
}

void ChipLinks::cross(MovementHandle movement, Cycles start) {
  const fabric::Hop& hop = movement->hops[movement->next_hop++];
  movement->tail = std::max(movement->tail, start + hop.holding) + hop.latency;
  if (movement->next_hop < movement->hops.size()) {
    m_timeline.at(start + hop.latency, [this, movement] { reserve_next_hop(movement); });
    return;
  }
  m_timeline.at(movement->tail + movement->at_ports, [this, movement] {
    movement->sender.respond();
    movement->receiver.respond();
    m_movements.erase(movement);
  });
}

}  // namespace tilesim::hardware
