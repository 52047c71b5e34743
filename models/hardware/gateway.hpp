#pragma once

#include "models/hardware/wire.hpp"
#include "models/machine/machine.hpp"

namespace tilesim {

/// Joins a few chips to the host and to their remote memory.
///
/// Parameters: `gateway.duplex`, `host.bandwidth`, `remote.bandwidth`.
/// Behaviour:  a request first waits for the host or the memory to answer. Its data then take their
///             turn on the wire of their direction, which all the chips share.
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
  Wire m_inbound;
  Wire m_outbound;
};

}  // namespace tilesim
