#pragma once

#include <functional>
#include <map>
#include <tlm>

#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "models/hardware/timeline.hpp"
#include "models/program/transfer.hpp"

/// The two ends of TLM-2.0's base protocol, as the modules off the chip use it. A transaction is
/// one movement: a read comes in to the chip, and a write goes out. It has data only while values
/// are computed.
namespace tilesim {

/// What every transaction carries beside the generic payload.
struct Request final : tlm::tlm_extension<Request> {
  Medium medium{};
  Count chip = 0;  ///< In the system.
  Count replica = 0;
  Count resource = 0;   ///< The host's stream, the slot in remote memory, or the other chip.
  Count serial = 0;     ///< Counts a port's requests.
  Bytes bytes;          ///< On the wire.
  Cycles least_cycles;  ///< What the tiles' ports and the packets need, however fast the wire is.

  // Over a link, the response gives these for both chips together.
  Cycles arrived;  ///< When the last tile reached the sync.
  Cycles began;    ///< When the sync was released.

  static Request& of(tlm::tlm_generic_payload& payload) {
    return *payload.get_extension<Request>();
  }
  tlm::tlm_extension_base* clone() const override { return new Request(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const Request&>(other);
  }
};

inline std::span<std::byte> data_of(const tlm::tlm_generic_payload& payload) {
  return std::as_writable_bytes(std::span(payload.get_data_ptr(), payload.get_data_length()));
}

using Continuation = std::function<void()>;

class Initiator {
 public:
  Initiator(const char* name, Timeline& timeline);

  /// Posts a request now. `on_response` runs in the first whole cycle after the response.
  void post(tlm::tlm_generic_payload& payload, Continuation on_response);

  tlm_utils::simple_initiator_socket<Initiator> socket;

 private:
  tlm::tlm_sync_enum on_backward(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                 sc_core::sc_time& delay);
  void finish(tlm::tlm_generic_payload& payload, const sc_core::sc_time& delay);

  Timeline& m_timeline;
  std::map<const tlm::tlm_generic_payload*, Continuation> m_open;
};

/// Accepts any number of requests at once, from any number of initiators.
class Target {
 public:
  /// Is given each request, and a function to call when it is time to respond.
  using Server = std::function<void(tlm::tlm_generic_payload&, Continuation)>;

  Target(const char* name, Timeline& timeline, Server server);

  tlm_utils::multi_passthrough_target_socket<Target> socket;

 private:
  tlm::tlm_sync_enum on_forward(int initiator, tlm::tlm_generic_payload& payload,
                                tlm::tlm_phase& phase, sc_core::sc_time& delay);

  Timeline& m_timeline;
  Server m_server;
};

}  // namespace tilesim
