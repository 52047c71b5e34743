#include "models/program/streams/splitter.hpp"

#include "models/core/errors.hpp"

namespace tilesim {

Count StreamSplitter::Port::own(Count stream) const {
  ensure(stream == m_stream, "a port was asked for another port's stream");
  return stream;
}

std::optional<HostBuffer> StreamSplitter::Port::in(Count stream, bool prefetch) const {
  return m_splitter->request(own(stream), Direction::In, m_replica, prefetch);
}

void StreamSplitter::Port::in_complete(Count stream) const {
  m_splitter->complete(own(stream), Direction::In, m_replica);
}

HostBuffer StreamSplitter::Port::out(Count stream) const {
  return m_splitter->request(own(stream), Direction::Out, m_replica, false).value();
}

void StreamSplitter::Port::out_complete(Count stream) const {
  m_splitter->complete(own(stream), Direction::Out, m_replica);
}

StreamSplitter::Port StreamSplitter::connect(Count stream, const HostStream& kind, Count replica) {
  const std::scoped_lock lock(m_mutex);
  ensure(replica >= 0 && replica < (kind.is_broadcast ? 1 : m_replicas),
         "a stream has no port for this replica");
  Lane& lane = m_lanes.try_emplace({stream, kind.direction}, Lane{stream, kind}).first->second;
  lane.shares.try_emplace(replica);
  return {*this, stream, replica};
}

void StreamSplitter::attach(Upstream& upstream) {
  reset();
  const std::scoped_lock lock(m_mutex);
  m_upstream = &upstream;
}

void StreamSplitter::reset() {
  const std::scoped_lock lock(m_mutex);
  for (auto& [name, lane] : m_lanes) {
    lane.fetch_cursor = lane.completion_cursor = 0;
    for (auto& [replica, share] : lane.shares) {
      share = {};
    }
  }
}

StreamSplitter::Tally StreamSplitter::tally(Count stream, Direction direction,
                                            Count replica) const {
  const std::scoped_lock lock(m_mutex);
  const Share& share = m_lanes.at({stream, direction}).shares.at(replica);
  Tally tally = share.tally;
  tally.queued = std::ssize(share.queue);
  return tally;
}

StreamSplitter::Lane& StreamSplitter::lane_of(Count stream, Direction direction) {
  ensure(m_upstream != nullptr, "no upstream is attached");
  const auto lane = m_lanes.find({stream, direction});
  ensure(lane != m_lanes.end(), "a stream was used against its direction");
  return lane->second;
}

StreamSplitter::Share& StreamSplitter::share_of(Lane& lane, Count replica) {
  const auto share = lane.shares.find(replica);
  ensure(share != lane.shares.end(), "a stream's turn came to a replica that has no port");
  return share->second;
}

Count StreamSplitter::next_replica(const Lane& lane, Count replica) const {
  return lane.kind.is_broadcast ? 0 : (replica + 1) % m_replicas;
}

bool StreamSplitter::fetch_next(Lane& lane, bool prefetch) {
  Share& share = share_of(lane, lane.fetch_cursor);
  if (share.tally.fetched == lane.kind.cap) {
    return false;
  }
  const std::optional<HostBuffer> loan = lane.kind.direction == Direction::In
                                             ? m_upstream->in(lane.stream, prefetch)
                                             : m_upstream->out(lane.stream);
  ensure(loan || prefetch, "the upstream refused a demand");
  if (loan) {
    share.queue.push_back(*loan);
    ++share.tally.fetched;
    lane.fetch_cursor = next_replica(lane, lane.fetch_cursor);
  }
  return loan.has_value();
}

std::optional<HostBuffer> StreamSplitter::request(Count stream, Direction direction, Count replica,
                                                  bool prefetch) {
  const std::scoped_lock lock(m_mutex);
  Lane& lane = lane_of(stream, direction);
  Share& share = share_of(lane, replica);
  while (share.queue.empty()) {
    // A fetch for an earlier replica is never a prefetch: a refusal would break the order.
    if (!fetch_next(lane, prefetch && lane.fetch_cursor == replica)) {
      ensure(prefetch, "a replica demanded more buffers than its cap");
      return std::nullopt;
    }
  }
  const HostBuffer loan = share.queue.front();
  share.queue.pop_front();
  ++share.tally.held;
  return loan;
}

void StreamSplitter::complete(Count stream, Direction direction, Count replica) {
  const std::scoped_lock lock(m_mutex);
  Lane& lane = lane_of(stream, direction);
  Tally& own = share_of(lane, replica).tally;
  ensure(own.held > 0, "a replica completed a buffer, and held none");
  --own.held;
  ++own.unreported;
  for (Tally* next = &share_of(lane, lane.completion_cursor).tally; next->unreported > 0;
       next = &share_of(lane, lane.completion_cursor).tally) {
    if (direction == Direction::In) {
      m_upstream->in_complete(stream);
    } else {
      m_upstream->out_complete(stream);
    }
    --next->unreported;
    ++next->reported;
    lane.completion_cursor = next_replica(lane, lane.completion_cursor);
  }
}

}  // namespace tilesim
