#include "models/hardware/remote_memory.hpp"

#include "models/core/errors.hpp"

namespace tilesim::hardware {

RemoteMemory::RemoteMemory(const sc_core::sc_module_name& name, const Machine& machine,
                           Timeline& timeline)
    : sc_module(name),
      requests("requests", timeline, std::bind_front(&RemoteMemory::serve, this)),
      m_timeline(timeline),
      m_latency(machine.cycles_of(machine.remote.latency)) {}

void RemoteMemory::serve(tlm::tlm_generic_payload& payload, Continuation respond) {
  if (const std::span<std::byte> data = data_of(payload); !data.empty()) {
    const Request& request = Request::of(payload);
    std::vector<std::byte>& held = slot(request.replica, request.resource);
    if (payload.is_write()) {
      held.assign(data.begin(), data.end());
    } else {
      ensure(held.size() == data.size(), "a load is not of its remote slot's size");
      std::ranges::copy(held, data.begin());
    }
  }
  m_timeline.at(m_timeline.now() + m_latency, std::move(respond));
}

}  // namespace tilesim::hardware
