#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/program/medium.hpp"
#include "models/program/replica_group.hpp"
#include "models/program/tensor.hpp"

namespace tilesim {

/// The direction of a movement, as the chip sees it.
enum class Direction : std::uint8_t { In, Out };

/// Another chip, named so that all replicas can run one program.
struct Peer {
  /// The chip's number in its replica. By default, the same as this chip's.
  std::optional<Count> chip{};
  ReplicaGroup group{};
  Count offset = 0;  ///< The distance to its replica, round the group's ring. It may be negative.

  Count replica_for(Count own_replica) const {
    return group.member(own_replica, group.rank_after(own_replica, offset));
  }
};

/// Bytes that only measure the links. They belong to no tensor, and need no buffers.
struct RawData {
  std::vector<std::pair<TileId, Bytes>> by_tile{};
  /// All the transfer's movements carry the same data, which pass the tiles' ports once.
  bool is_multicast = false;
};

/// All the buffers of one tensor, on their way on or off the chip.
struct Movement {
  Direction direction{};
  Medium medium{};
  Tensor tensor;
  Count resource = 0;  ///< The host's stream, or the slot in remote memory.
  Peer peer{};         ///< The other chip, for a link. Two chips pair their movements in order.
  RawData raw{};       ///< Raw data that move instead of a tensor, which is then empty.
  /// The number of slots, from `resource` on, that it uses in turn: one each time it runs.
  Count slots = 1;

  Bytes payload() const {
    Bytes bytes = tensor.payload();
    for (const auto& [tile, part] : raw.by_tile) {
      bytes += part;
    }
    return bytes;
  }
};

/// A movement of data on or off the chip: one sync, and then movements that all start together.
/// Either all use the chip links or all use the gateway. Outgoing data are read before incoming
/// data are written.
struct Transfer {
  std::vector<Movement> movements;

  bool is_between_chips() const { return movements.front().medium == Medium::Link; }
};

}  // namespace tilesim
