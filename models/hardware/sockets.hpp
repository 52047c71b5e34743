#pragma once

#include <deque>
#include <functional>
#include <map>
#include <tlm>

#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "models/hardware/timeline.hpp"
#include "models/hardware/transaction.hpp"

/// The two ends of TLM-2.0's base protocol, as the modules off the chip use it. A transaction is
/// one movement: a read comes in to the chip, and a write goes out.
namespace tilesim::hardware {

using Continuation = std::function<void()>;

/// The initiator's end of the protocol. It may have many transactions open, but begins a request
/// only when the previous one has ended, so a target that delays END_REQ holds back the rest.
class Initiator {
 public:
  Initiator(const char* name, Timeline& timeline);

  /// Queues a request. `on_response` runs in the first whole cycle after the response.
  void post(tlm::tlm_generic_payload& payload, Continuation on_response);

  tlm_utils::simple_initiator_socket<Initiator> socket;

 private:
  tlm::tlm_sync_enum on_backward(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                 sc_core::sc_time& delay);
  void send_queued();
  /// Returns whether the request has ended already.
  bool begin_request(tlm::tlm_generic_payload& payload);
  void end_request(const sc_core::sc_time& delay);
  void finish(tlm::tlm_generic_payload& payload, const sc_core::sc_time& delay);

  Timeline& m_timeline;
  std::map<const tlm::tlm_generic_payload*, Continuation> m_open;
  std::deque<tlm::tlm_generic_payload*> m_queued;
  const tlm::tlm_generic_payload* m_requesting = nullptr;  ///< The request that awaits END_REQ.
  bool m_is_blocked = false;  ///< True until the time at which the latest request ends.
};

/// The target's end of the protocol. It accepts any number of requests at once, from any
/// initiators.
class Target {
 public:
  /// The handler of requests. It gets the payload, and a function to call when it is time to
  /// respond.
  using Server = std::function<void(tlm::tlm_generic_payload&, Continuation)>;

  Target(const char* name, Timeline& timeline, Server server);

  tlm_utils::multi_passthrough_target_socket<Target> socket;

 private:
  tlm::tlm_sync_enum on_forward(int initiator, tlm::tlm_generic_payload& payload,
                                tlm::tlm_phase& phase, sc_core::sc_time& delay);

  Timeline& m_timeline;
  Server m_server;
};

}  // namespace tilesim::hardware
