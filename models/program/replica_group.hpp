#pragma once

#include "models/core/count.hpp"

namespace tilesim {

/// Divides the replicas into groups of `size`, whose members are `stride` apart. With a stride of 2
/// and a size of 3, twelve replicas form {0, 2, 4}, {1, 3, 5}, {6, 8, 10} and {7, 9, 11}.
struct ReplicaGroup {
  Count stride = 1;
  Count size = 1;

  /// The number of a replica's group.
  Count group_of(Count replica) const {
    return replica / (stride * size) * stride + replica % stride;
  }

  /// A replica's position within its group.
  Count rank_of(Count replica) const { return replica / stride % size; }

  /// The rank that lies `offset` places round the group's ring from a replica's. The offset may be
  /// negative.
  Count rank_after(Count replica, Count offset) const {
    return (rank_of(replica) + size + offset % size) % size;
  }

  /// The replica that has this rank in the given one's group.
  Count member(Count replica, Count rank) const {
    return replica + (rank - rank_of(replica)) * stride;
  }

  auto operator<=>(const ReplicaGroup&) const = default;
};

}  // namespace tilesim
