#include "models/hardware/chip_links.hpp"

#include "models/core/errors.hpp"

namespace tilesim::hardware {

ChipLinks::ChipLinks(const sc_core::sc_module_name& name, const Machine& machine,
                     Timeline& timeline)
    : sc_module(name),
      chips("chips", timeline, std::bind_front(&ChipLinks::serve, this)),
      m_machine(machine),
      m_timeline(timeline),
      m_graph(machine.link.topology, machine.chips),
      m_latency(std::max(machine.cycles_of(machine.link.latency), Cycles(1))) {}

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
      std::max(m_timeline.now(), write.arrived + m_machine.sync.global_cycles);

  const Cycles duration = std::max({m_machine.cycles_of(write.bytes, m_machine.link.bandwidth),
                                    write.least_cycles, read.least_cycles});
  const auto movement = std::make_shared<RoutedMovement>(RoutedMovement{
      std::move(sender), std::move(receiver), m_graph.route(way.first, way.second), duration});
  m_timeline.at(write.began, [this, movement] { cross(movement, 0); });
}

void ChipLinks::cross(const std::shared_ptr<RoutedMovement>& movement, std::size_t hop) {
  const ChipPair link{movement->route[hop], movement->route[hop + 1]};
  const auto on_grant = [this, movement, hop](Cycles start) {
    if (hop + 2 < movement->route.size()) {
      m_timeline.at(start + m_latency, [this, movement, hop] { cross(movement, hop + 1); });
      return;
    }
    m_timeline.at(start + m_latency + movement->duration, [movement] {
      movement->sender.respond();
      movement->receiver.respond();
    });
  };
  Wire& wire = m_wires.try_emplace(link, m_timeline).first->second;
  wire.reserve(Request::of(*movement->sender.payload), movement->duration, on_grant);
}

}  // namespace tilesim::hardware
