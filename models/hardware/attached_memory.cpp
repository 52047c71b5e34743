#include "models/hardware/attached_memory.hpp"

namespace tilesim::hardware {

AttachedMemory::AttachedMemory(const sc_core::sc_module_name& name, const Machine& machine,
                               Timeline& timeline)
    : sc_module(name),
      chips("chips", timeline, std::bind_front(&AttachedMemory::serve, this)),
      memory("memory", timeline),
      m_machine(machine),
      m_timeline(timeline) {}

void AttachedMemory::serve(tlm::tlm_generic_payload& payload, Continuation respond) {
  memory.post(payload, [this, &payload, respond = std::move(respond)] {
    carry(Request::of(payload), respond);
  });
}

void AttachedMemory::carry(const Request& request, Continuation respond) {
  const Cycles earliest = m_timeline.now() + request.least_cycles;
  SharedWire& bus = m_bus_of_chip.try_emplace(request.chip, m_timeline).first->second;
  bus.carry(m_machine.cycles_of(request.bytes, m_machine.remote.bandwidth),
            [this, earliest, respond = std::move(respond)] {
              m_timeline.at(std::max(m_timeline.now(), earliest), respond);
            });
}

}  // namespace tilesim::hardware
