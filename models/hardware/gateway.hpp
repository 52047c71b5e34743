#pragma once

#include "models/hardware/shared_wire.hpp"
#include "models/hardware/sockets.hpp"
#include "models/machine/machine.hpp"

namespace tilesim::hardware {

/// Joins a few chips to the host and to their remote memory.
///
/// Parameters: `gateway.duplex`, `host.bandwidth`, `remote.bandwidth`.
/// Behaviour:  a request first waits for the host or the memory to answer. Its data then share
///             the wire of their direction evenly with all the others on it, and end no sooner
///             than their own chip allows.
class Gateway final : public sc_core::sc_module {
 public:
  Gateway(const sc_core::sc_module_name& name, const Machine& machine, Timeline& timeline);

  Target chips;
  Initiator host;
  Initiator remote;

 private:
  void serve(tlm::tlm_generic_payload& payload, Continuation respond);
  void carry(tlm::tlm_generic_payload& payload, Continuation respond);

  const Machine& m_machine;
  Timeline& m_timeline;
  SharedWire m_inbound;
  SharedWire m_outbound;
};

}  // namespace tilesim::hardware
