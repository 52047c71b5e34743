#include "models/hardware/host.hpp"

#include "models/core/errors.hpp"

namespace tilesim {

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
    Lane& lane = m_lanes.emplace_back(Lane{streams[stream]});
    for (Count replica = 0; replica < (lane.kind.is_broadcast ? 1 : replicas); ++replica) {
      lane.feeds.push_back({m_splitter.connect(stream, lane.kind, replica)});
    }
    m_timeline.at(Cycles(0), [this, stream] {
      for (Feed& feed : m_lanes[stream].feeds) {
        prefetch(stream, feed);
      }
    });
  }
}

std::optional<Loan> Host::in(Count stream, bool prefetch) {
  return noted(stream, m_upstream != nullptr ? m_upstream->in(stream, prefetch) : Loan{});
}

std::optional<Loan> Host::out(Count stream) {
  return noted(stream, m_upstream != nullptr ? m_upstream->out(stream) : Loan{});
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

std::optional<Loan> Host::noted(Count stream, std::optional<Loan> loan) {
  if (Lane& lane = m_lanes[stream]; loan) {
    Feed& feed = lane.feeds[lane.fetched++ % std::ssize(lane.feeds)];
    feed.ready.push_back(m_timeline.now() + m_buffer_time);
  }
  return loan;
}

Host::Feed& Host::feed_for(const Request& request) {
  Lane& lane = m_lanes.at(request.resource);
  return lane.feeds[lane.kind.is_broadcast ? 0 : request.replica];
}

void Host::serve(tlm::tlm_generic_payload& payload, Continuation respond) {
  m_timeline.at(m_timeline.now() + m_latency, [this, &payload, respond = std::move(respond)] {
    const Count stream = Request::of(payload).resource;
    Feed& feed = feed_for(Request::of(payload));
    if (feed.held.empty()) {
      feed.held.push_back(payload.is_write() ? feed.port.out(stream)
                                             : feed.port.in(stream, false).value());
    }
    m_timeline.at(std::max(m_timeline.now(), feed.ready.front()), [this, &payload, respond] {
      hand_over(payload);
      respond();
    });
  });
}

void Host::hand_over(tlm::tlm_generic_payload& payload) {
  const Count stream = Request::of(payload).resource;
  Feed& feed = feed_for(Request::of(payload));
  const Loan loan = feed.held.front();
  const std::span<std::byte> data = data_of(payload);
  ensure(loan.size() == data.size(), "a host buffer is not of its stream's size");
  std::ranges::copy(payload.is_write() ? data : loan, (payload.is_write() ? loan : data).begin());
  if (m_lanes[stream].kind.is_broadcast && ++feed.readers < m_replicas) {
    return;
  }
  feed.readers = 0;
  feed.held.pop_front();
  feed.ready.pop_front();
  if (payload.is_write()) {
    feed.port.out_complete(stream);
  } else {
    feed.port.in_complete(stream);
    prefetch(stream, feed);
  }
}

void Host::prefetch(Count stream, Feed& feed) {
  const HostStream& kind = m_lanes[stream].kind;
  while (kind.direction == Direction::In && std::ssize(feed.held) < kind.prefetch_depth) {
    const std::optional<Loan> loan = feed.port.in(stream, true);
    if (!loan) {
      return;
    }
    feed.held.push_back(*loan);
  }
}

std::vector<Cycles> Host::outlook() const {
  std::vector<Cycles> waits;
  for (const Lane& lane : m_lanes) {
    for (const Feed& feed : lane.feeds) {
      for (const Cycles ready : feed.ready) {
        waits.push_back(std::max(ready - m_timeline.now(), Cycles(0)));
      }
    }
  }
  return waits;
}

}  // namespace tilesim
