#include "models/hardware/gateway.hpp"

#include <memory>

namespace tilesim::hardware {

Gateway::Gateway(const sc_core::sc_module_name& name, const Machine& machine, Timeline& timeline)
    : sc_module(name),
      chips("chips", timeline, std::bind_front(&Gateway::serve, this)),
      host("host", timeline),
      remote("remote", timeline),
      m_machine(machine),
      m_timeline(timeline),
      m_shared(timeline) {}

void Gateway::serve(tlm::tlm_generic_payload& payload, Continuation respond) {
  Initiator& far_end = Request::of(payload).medium == Medium::Host ? host : remote;
  far_end.post(payload,
               [this, &payload, respond = std::move(respond)] { carry(payload, respond); });
}

void Gateway::carry(tlm::tlm_generic_payload& payload, Continuation respond) {
  const Request& request = Request::of(payload);
  const Cycles earliest = m_timeline.now() + request.least_cycles;
  const auto wires_left = std::make_shared<Count>(2);
  const auto on_end = [this, earliest, wires_left, respond = std::move(respond)] {
    if (--*wires_left == 0) {
      m_timeline.at(std::max(m_timeline.now(), earliest), respond);
    }
  };
  const bool is_outbound = payload.is_write() && m_machine.gateway.duplex == Duplex::Full;
  const auto pass = [&](Wires& wires, BytesPerSecond rate) {
    SharedWire& wire = is_outbound ? wires.outbound : wires.inbound;
    wire.carry(m_machine.cycles_of(request.bytes, rate), on_end);
  };
  const bool is_host = request.medium == Medium::Host;
  pass(m_of_chip.try_emplace(request.chip, m_timeline).first->second,
       is_host ? m_machine.host.bandwidth : m_machine.remote.bandwidth);
  pass(m_shared, is_host ? m_machine.host.gateway_bandwidth : m_machine.remote.gateway_bandwidth);
}

}  // namespace tilesim::hardware
