#include "models/hardware/chip_links.hpp"

#include "models/core/errors.hpp"

namespace tilesim::hardware {

ChipLinks::ChipLinks(const sc_core::sc_module_name& name, const Machine& machine,
                     Timeline& timeline)
    : sc_module(name),
      chips("chips", timeline, std::bind_front(&ChipLinks::serve, this)),
      m_timeline(timeline),
      m_network(machine) {}

void ChipLinks::serve(tlm::tlm_generic_payload& payload, Continuation respond) {
  const Request& request = Request::of(payload);
  const ChipPair way = payload.is_write() ? ChipPair(request.chip, request.resource)
                                          : ChipPair(request.resource, request.chip);
  End own{&payload, std::move(respond)};
  std::deque<End>& waiting = m_unmatched[way];
  if (waiting.empty() || waiting.front().payload->is_write() == payload.is_write()) {
    waiting.push_back(std::move(own));
    return;
  }
  End other = std::move(waiting.front());
  waiting.pop_front();
  if (payload.is_write()) {
    std::swap(own, other);
  }
  begin(way, std::move(other), std::move(own));
}

void ChipLinks::begin(ChipPair way, End sender, End receiver) {
  Request& write = Request::of(*sender.payload);
  Request& read = Request::of(*receiver.payload);
  ensure(write.bytes == read.bytes, "two chips disagree on the size of a transfer");
  std::ranges::copy(data_of(*sender.payload), data_of(*receiver.payload).begin());
  write.arrived = read.arrived = std::max(write.arrived, read.arrived);
  write.began = read.began =
      std::max(m_timeline.now(), write.arrived + m_network.sync(way.first, way.second));

  fabric::Route route = m_network.route(way.first, way.second, {write.bytes, write.sending_tiles});
  const auto movement = std::make_shared<RoutedMovement>(
      RoutedMovement{std::move(sender), std::move(receiver), std::move(route.hops),
                     std::max(write.least_cycles, read.least_cycles), write.began + route.issuing});
  m_timeline.at(write.began, [this, movement] { cross(movement, 0); });
}

void ChipLinks::cross(const std::shared_ptr<RoutedMovement>& movement, std::size_t position) {
  const fabric::Hop& hop = movement->hops[position];
  const auto on_grant = [this, movement, position, &hop](Cycles start) {
    movement->tail = std::max(movement->tail, start + hop.holding) + hop.latency;
    if (position + 1 < movement->hops.size()) {
      m_timeline.at(start + hop.latency,
                    [this, movement, position] { cross(movement, position + 1); });
      return;
    }
    m_timeline.at(movement->tail + movement->at_ports, [movement] {
      movement->sender.respond();
      movement->receiver.respond();
    });
  };
  Wire& wire = m_wires.try_emplace(hop.link, m_timeline).first->second;
  wire.reserve(Request::of(*movement->sender.payload), hop.holding, on_grant);
}

}  // namespace tilesim::hardware
