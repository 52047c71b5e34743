#pragma once

#include <map>
#include <vector>

#include "models/hardware/sockets.hpp"
#include "models/machine/machine.hpp"

namespace tilesim::hardware {

/// The streaming memory, behind the gateways or the buses of attached memory.
///
/// Parameters: `remote.latency`.
/// State:      with values on, each replica's own slots.
/// Behaviour:  answers every request after the latency.
class RemoteMemory final : public sc_core::sc_module {
 public:
  RemoteMemory(const sc_core::sc_module_name& name, const Machine& machine, Timeline& timeline);

  Target requests;

  std::vector<std::byte>& slot(Count replica, Count slot) { return m_slots[{replica, slot}]; }

 private:
  void serve(tlm::tlm_generic_payload& payload, Continuation respond);

  Timeline& m_timeline;
  Cycles m_latency;
  std::map<std::pair<Count, Count>, std::vector<std::byte>> m_slots;
};

}  // namespace tilesim::hardware
