#pragma once

#include <map>

#include "models/hardware/shared_wire.hpp"
#include "models/hardware/sockets.hpp"
#include "models/machine/machine.hpp"

namespace tilesim::hardware {

/// The buses that join each chip to a memory of its own, such as HBM.
///
/// Parameters: `remote.bandwidth`.
/// Behaviour:  a request first waits for the memory to answer. Its data then pass their chip's bus,
///             which loads and stores share evenly. Chips share nothing, and there are no packets.
///             The data end no sooner than their tiles' ports allow.
class AttachedMemory final : public sc_core::sc_module {
 public:
  AttachedMemory(const sc_core::sc_module_name& name, const Machine& machine, Timeline& timeline);

  Target chips;
  Initiator memory;

 private:
  void serve(tlm::tlm_generic_payload& payload, Continuation respond);
  void carry(const Request& request, Continuation respond);

  const Machine& m_machine;
  Timeline& m_timeline;
  std::map<Count, SharedWire> m_bus_of_chip;
};

}  // namespace tilesim::hardware
