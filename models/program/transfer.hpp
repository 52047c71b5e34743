#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/program/medium.hpp"
#include "models/program/tensor.hpp"

namespace tilesim {

/// The direction of a movement, as the chip sees it.
enum class Direction : std::uint8_t { In, Out };

/// Another chip, named so that all replicas can run one program.
struct Peer {
  /// The chip's number in its replica. By default, the same as this chip's.
  std::optional<Count> chip{};
  Count replicas_on = 0;  ///< The offset round the ring of replicas. It may be negative.
};

/// All the buffers of one tensor, on their way on or off the chip.
struct Movement {
  Direction direction{};
  Medium medium{};
  Tensor tensor;
  Count resource = 0;  ///< The host's stream, or the slot in remote memory.
  Peer peer{};         ///< The other chip, for a link. Two chips pair their movements in order.
};

/// A movement of data on or off the chip: one sync, and then movements that all start together.
/// Either all use the chip links or all use the gateway. Outgoing data are read before incoming
/// data are written.
struct Transfer {
  std::vector<Movement> movements;

  bool is_between_chips() const { return movements.front().medium == Medium::Link; }
};

}  // namespace tilesim
