#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "models/program/streams/stream.hpp"

namespace tilesim {

/// Deals one upstream's buffers to the replicas in turn, whatever the order in which they ask.
///
/// Replica r's j-th buffer is the upstream's (jR + r)-th, and the upstream hears that a buffer is
/// complete once all before it are. Streams and directions are independent. Ports may be called
/// from several threads, and the upstream then sees one call at a time. A call that breaks the
/// contract throws an InternalError.
class StreamSplitter {
 public:
  /// One replica's end of one stream. It has the upstream's four calls.
  class Port {
   public:
    std::optional<HostBuffer> in(Count stream, bool prefetch) const;
    void in_complete(Count stream) const;
    HostBuffer out(Count stream) const;
    void out_complete(Count stream) const;

   private:
    friend StreamSplitter;
    Port(StreamSplitter& splitter, Count stream, Count replica)
        : m_splitter(&splitter), m_stream(stream), m_replica(replica) {}
    Count own(Count stream) const;

    StreamSplitter* m_splitter;
    Count m_stream;
    Count m_replica;
  };

  /// The numbers of a port's buffers at each stage. `fetched` is the sum of the rest.
  struct Tally {
    Count fetched = 0;
    Count queued = 0;
    Count held = 0;
    Count unreported = 0;
    Count reported = 0;

    bool operator==(const Tally&) const = default;
  };

  explicit StreamSplitter(Count replicas) : m_replicas(replicas) {}

  /// A broadcast stream has a port for replica 0 only.
  Port connect(Count stream, const HostStream& kind, Count replica);

  /// Sets the upstream, and resets the splitter.
  void attach(Upstream& upstream);

  /// Forgets every buffer, keeps the ports, and tells the upstream nothing.
  void reset();

  Tally tally(Count stream, Direction direction, Count replica) const;

 private:
  struct Share {
    std::deque<HostBuffer> queue{};
    Tally tally{};
  };

  /// One stream in one direction.
  struct Lane {
    Count stream = 0;
    HostStream kind;
    std::map<Count, Share> shares{};  ///< By replica.
    Count fetch_cursor = 0;
    Count completion_cursor = 0;
  };

  std::optional<HostBuffer> request(Count stream, Direction direction, Count replica,
                                    bool prefetch);
  void complete(Count stream, Direction direction, Count replica);
  /// Returns whether the replica under the cursor got a buffer.
  bool fetch_next(Lane& lane, bool prefetch);
  Lane& lane_of(Count stream, Direction direction);
  Count next_replica(const Lane& lane, Count replica) const;
  static Share& share_of(Lane& lane, Count replica);

  Count m_replicas;
  Upstream* m_upstream = nullptr;
  std::map<std::pair<Count, Direction>, Lane> m_lanes;
  mutable std::mutex m_mutex;
};

}  // namespace tilesim
