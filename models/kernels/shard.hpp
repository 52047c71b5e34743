#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "models/program/replica_group.hpp"
#include "models/program/vertex.hpp"

namespace tilesim::kernels {

/// One tile's work between two rounds of a collective. `table` has a row for each member of the
/// replica's group. Which rows a round needs depends on the replica, so they are found at run time.
struct ShardTask {
  enum class Move : std::uint8_t {
    Take,        ///< For each slot, outbox = factor * row.
    Accumulate,  ///< For each slot, outbox = inbox + row.
    Sum,         ///< The first slot's outbox = its row + every slot's inbox.
    Place,       ///< For each slot, row = inbox, and so does any outbox.
  };

  /// Its row is `offset + step * iteration` places round the ring from the replica's own.
  struct Slot {
    Count offset = 0;
    Count step = 0;
    std::optional<VariableId> inbox{};
    std::optional<VariableId> outbox{};
  };

  Move move{};
  ElementType type{};
  Count width = 0;  ///< The elements in a row, and in each box.
  ReplicaGroup group{};
  VariableId table{};
  std::vector<Slot> slots{};
  Count factor = 1;
};

/// The rows or boxes that a task reads, writes and computes on.
struct ShardPasses {
  Count loads = 0;
  Count stores = 0;
  Count operations = 0;

  static ShardPasses of(const ShardTask& task);
};

/// As for PopLibs's binary op on floats. The collectives' own kernels are unpublished.
inline constexpr Count shard_entry_bundles = 29;
/// To find a further slot's row, and to load its pointers.
inline constexpr Count shard_slot_bundles = 6;

std::unique_ptr<Vertex> make_vertex(ShardTask task);

}  // namespace tilesim::kernels
