#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/program/tensor.hpp"

namespace tilesim {

/// As the chip sees it.
enum class Direction : std::uint8_t { In, Out };

/// What lies at the far end.
enum class Medium : std::uint8_t { Host, Remote, Link };

/// Another chip, named so that all replicas can run one program.
struct Peer {
  std::optional<Count> chip{};  ///< Within its replica. By default, as this one is in its own.
  Count replicas_on = 0;        ///< How far round the ring of replicas it is. May be negative.
};

/// All the buffers of one tensor, on their way on or off the chip.
struct Movement {
  Direction direction{};
  Medium medium{};
  Tensor tensor;
  Count resource = 0;  ///< The host's stream, or the slot in remote memory.
  Peer peer{};         ///< Over a link. Two chips pair their movements in order.
};

/// One sync with the outside, and the movements that follow it at once. They go all over the chip
/// links, or all through the gateway. What goes out is read before what comes in is written.
struct Transfer {
  std::vector<Movement> movements;

  bool is_between_chips() const { return movements.front().medium == Medium::Link; }
};

}  // namespace tilesim
