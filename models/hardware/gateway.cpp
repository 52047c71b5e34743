#include "models/hardware/gateway.hpp"

namespace tilesim::hardware {

Gateway::Gateway(const sc_core::sc_module_name& name, const Machine& machine, Timeline& timeline)
    : sc_module(name),
      chips("chips", timeline, std::bind_front(&Gateway::serve, this)),
      host("host", timeline),
      remote("remote", timeline),
      m_machine(machine),
      m_timeline(timeline),
      m_inbound(timeline),
      m_outbound(timeline) {}

void Gateway::serve(tlm::tlm_generic_payload& payload, Continuation respond) {
  Initiator& far_end = Request::of(payload).medium == Medium::Host ? host : remote;
  far_end.post(payload,
               [this, &payload, respond = std::move(respond)] { carry(payload, respond); });
}

void Gateway::carry(tlm::tlm_generic_payload& payload, Continuation respond) {
  const Request& request = Request::of(payload);
  const BytesPerSecond rate =
      request.medium == Medium::Host ? m_machine.host.bandwidth : m_machine.remote.bandwidth;
  const Cycles earliest = m_timeline.now() + request.least_cycles;
  const bool has_own_wire = payload.is_write() && m_machine.gateway.duplex == Duplex::Full;
  SharedWire& wire = has_own_wire ? m_outbound : m_inbound;
  wire.carry(m_machine.cycles_of(request.bytes, rate),
             [this, earliest, respond = std::move(respond)] {
               m_timeline.at(std::max(m_timeline.now(), earliest), respond);
             });
}

}  // namespace tilesim::hardware
