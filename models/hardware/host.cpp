#include "models/hardware/host.hpp"

#include "models/core/errors.hpp"

namespace tilesim::hardware {

Host::Host(const sc_core::sc_module_name& name, const Machine& machine, Timeline& timeline,
           std::span<const HostStream> streams, Count replicas, Upstream* upstream)
    : sc_module(name),
      gateways("gateways", timeline, std::bind_front(&Host::serve, this)),
      m_timeline(timeline),
      m_latency(machine.cycles_of(machine.host.latency)),
      m_buffer_time(machine.cycles_of(machine.host.buffer_time)),
      m_replicas(replicas),
      m_upstream(upstream),
      m_splitter(replicas) {
  m_splitter.attach(*this);
  for (Count stream = 0; stream < std::ssize(streams); ++stream) {
    StreamState& state = m_streams.emplace_back(StreamState{streams[stream]});
    for (Count replica = 0; replica < (state.kind.is_broadcast ? 1 : replicas); ++replica) {
      state.ports.push_back({m_splitter.connect(stream, state.kind, replica)});
    }
    m_timeline.at(Cycles(0), [this, stream] {
      for (PortState& reader : m_streams[stream].ports) {
        prefetch(stream, reader);
      }
    });
  }
}

std::optional<HostBuffer> Host::in(Count stream, bool prefetch) {
  return noted(stream, m_upstream != nullptr ? m_upstream->in(stream, prefetch) : HostBuffer{});
}

std::optional<HostBuffer> Host::out(Count stream) {
  return noted(stream, m_upstream != nullptr ? m_upstream->out(stream) : HostBuffer{});
}

void Host::in_complete(Count stream) {
  if (m_upstream != nullptr) {
    m_upstream->in_complete(stream);
  }
}

void Host::out_complete(Count stream) {
  if (m_upstream != nullptr) {
    m_upstream->out_complete(stream);
  }
}

std::optional<HostBuffer> Host::noted(Count stream, std::optional<HostBuffer> loan) {
  if (StreamState& state = m_streams[stream]; loan) {
    PortState& reader = state.ports[state.fetched++ % std::ssize(state.ports)];
    reader.ready.push_back(m_timeline.now() + m_buffer_time);
  }
  return loan;
}

Host::PortState& Host::port_for(const Request& request) {
  StreamState& state = m_streams.at(request.resource);
  return state.ports[state.kind.is_broadcast ? 0 : request.replica];
}

void Host::serve(tlm::tlm_generic_payload& payload, Continuation respond) {
  m_timeline.at(m_timeline.now() + m_latency, [this, &payload, respond = std::move(respond)] {
    const Count stream = Request::of(payload).resource;
    PortState& reader = port_for(Request::of(payload));
    if (reader.held.empty()) {
      reader.held.push_back(payload.is_write() ? reader.port.out(stream)
                                               : reader.port.in(stream, false).value());
    }
    m_timeline.at(std::max(m_timeline.now(), reader.ready.front()), [this, &payload, respond] {
      hand_over(payload);
      respond();
    });
  });
}

void Host::hand_over(tlm::tlm_generic_payload& payload) {
  const Count stream = Request::of(payload).resource;
  PortState& reader = port_for(Request::of(payload));
  const HostBuffer loan = reader.held.front();
  const std::span<std::byte> data = data_of(payload);
  ensure(loan.size() == data.size(), "a host buffer is not of its stream's size");
  std::ranges::copy(payload.is_write() ? data : loan, (payload.is_write() ? loan : data).begin());
  if (m_streams[stream].kind.is_broadcast && ++reader.readers < m_replicas) {
    return;
  }
  reader.readers = 0;
  reader.held.pop_front();
  reader.ready.pop_front();
  if (payload.is_write()) {
    reader.port.out_complete(stream);
  } else {
    reader.port.in_complete(stream);
    prefetch(stream, reader);
  }
}

void Host::prefetch(Count stream, PortState& reader) {
  const HostStream& kind = m_streams[stream].kind;
  while (kind.direction == Direction::In && std::ssize(reader.held) < kind.prefetch_depth) {
    const std::optional<HostBuffer> loan = reader.port.in(stream, true);
    if (!loan) {
      return;
    }
    reader.held.push_back(*loan);
  }
}

std::vector<Cycles> Host::pending_waits() const {
  std::vector<Cycles> waits;
  for (const StreamState& state : m_streams) {
    for (const PortState& reader : state.ports) {
      for (const Cycles ready : reader.ready) {
        waits.push_back(std::max(ready - m_timeline.now(), Cycles(0)));
      }
    }
  }
  return waits;
}

}  // namespace tilesim::hardware
