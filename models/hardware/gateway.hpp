#pragma once

#include <map>

#include "models/hardware/shared_wire.hpp"
#include "models/hardware/sockets.hpp"
#include "models/machine/machine.hpp"

namespace tilesim::hardware {

/// Joins a few chips to the host and to their remote memory.
///
/// Parameters: `gateway.duplex`, and the two bandwidths of `host` and of `remote`.
/// Behaviour:  a request first waits for the host or the memory to answer. Its data then pass two
///             wires of their direction at once: their chip's own, and the one that all the chips
///             share. Each wire is shared evenly by all that is on it. The data end when both wires
///             have carried them, and no sooner than their tiles allow.
class Gateway final : public sc_core::sc_module {
 public:
  Gateway(const sc_core::sc_module_name& name, const Machine& machine, Timeline& timeline);

  Target chips;
  Initiator host;
  Initiator remote;

 private:
  /// The two directions of a connection. At half duplex both use the first.
  struct Wires {
    explicit Wires(Timeline& timeline) : inbound(timeline), outbound(timeline) {}

    SharedWire inbound;
    SharedWire outbound;
  };

  void serve(tlm::tlm_generic_payload& payload, Continuation respond);
  void carry(tlm::tlm_generic_payload& payload, Continuation respond);

  const Machine& m_machine;
  Timeline& m_timeline;
  Wires m_shared;
  std::map<Count, Wires> m_of_chip;
};

}  // namespace tilesim::hardware
