#pragma once

#include <cstdint>
#include <optional>

#include "models/tensor/box.hpp"

namespace tilesim::compiler {

enum class TileGroup : std::uint8_t { Compute, Io };

/// Where a value lies, within a replica.
struct Place {
  Count chip = 0;
  TileGroup tiles = TileGroup::Compute;

  auto operator<=>(const Place&) const = default;
};

/// The part of a training step that an op belongs to. In inference every op is `Forward`.
enum class OpRole : std::uint8_t { Forward, Recomputation, Backward, Update };

/// Where and when an op runs.
struct ExecutionContext {
  Count chip = 0;
  Count execution_phase = 0;
  Count stage = 0;
  OpRole role = OpRole::Forward;

  auto operator<=>(const ExecutionContext&) const = default;
};

/// The parts of an execution context that the user has stated.
struct Placement {
  std::optional<Count> chip{};
  std::optional<Count> execution_phase{};
  std::optional<Count> stage{};
};

/// Where a tensor comes from, or an output goes.
enum class Location : std::uint8_t { Chip, Host, Broadcast, Remote };

constexpr bool is_streamed(Location location) {
  return location == Location::Host || location == Location::Broadcast;
}

/// A box within one of the workload's tensors or outputs.
struct Portion {
  Count tensor = 0;  ///< The position among the workload's tensors, or among its outputs.
  Box box;
  /// If set, `box` refers to this replica's flat shard and not to the whole tensor.
  bool is_shard = false;
};

}  // namespace tilesim::compiler
