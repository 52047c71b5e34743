#pragma once

#include <deque>
#include <vector>

#include "models/hardware/sockets.hpp"
#include "models/machine/machine.hpp"
#include "models/program/streams/splitter.hpp"

namespace tilesim::hardware {

/// The host's runtime, which serves every replica's streams from one upstream.
///
/// Parameters: `host.latency`, `host.buffer_time`.
/// State:      per stream and replica, the buffers fetched ahead, and when each is ready.
/// Behaviour:  a request reaches it after the latency, and is answered once its buffer is ready.
///             That is `buffer_time` after the splitter fetched it, and several may be in
///             preparation at once. Inputs are prefetched to their depth; outputs never are.
class Host final : public sc_core::sc_module, private Upstream {
 public:
  /// Without an upstream, the buffers are empty.
  Host(const sc_core::sc_module_name& name, const Machine& machine, Timeline& timeline,
       std::span<const HostStream> streams, Count replicas, Upstream* upstream);

  Target gateways;

  /// The time until each fetched buffer is ready. No other state of the host affects later timing.
  std::vector<Cycles> pending_waits() const;

 private:
  /// The buffers that one port of the splitter has fetched and not yet delivered.
  struct PortState {
    StreamSplitter::Port port;
    std::deque<Cycles> ready{};
    std::deque<HostBuffer>
        held{};  ///< The oldest fetched buffers. The rest are still queued in the splitter.
    /// How many replicas have read the oldest buffer. They run in lockstep, so none is further
    /// ahead.
    Count readers = 0;
  };

  struct StreamState {
    HostStream kind;
    std::vector<PortState> ports{};
    Count fetched = 0;
  };

  // The host sits between the splitter and the real upstream, so that it can time each fetch.
  std::optional<HostBuffer> in(Count stream, bool prefetch) override;
  void in_complete(Count stream) override;
  std::optional<HostBuffer> out(Count stream) override;
  void out_complete(Count stream) override;
  std::optional<HostBuffer> noted(Count stream, std::optional<HostBuffer> loan);

  void serve(tlm::tlm_generic_payload& payload, Continuation respond);
  PortState& port_for(const Request& request);
  void hand_over(tlm::tlm_generic_payload& payload);
  void prefetch(Count stream, PortState& reader);

  Timeline& m_timeline;
  Cycles m_latency;
  Cycles m_buffer_time;
  Count m_replicas;
  Upstream* m_upstream;
  StreamSplitter m_splitter;
  std::vector<StreamState> m_streams;  ///< By stream.
};

}  // namespace tilesim::hardware
