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
    Place,       ///< For each slot, row = inbox, and any outbox = inbox.
  };

  /// One inbox and outbox. Their row is `offset + step * iteration` places round the ring from the
  /// replica's own.
  struct Slot {
    Count offset = 0;
    Count step = 0;
    std::optional<VariableId> inbox{};
    std::optional<VariableId> outbox{};
  };

  Move move{};
  ElementType type{};
  Count width = 0;  ///< The number of elements in a row, an inbox or an outbox.
  ReplicaGroup group{};
  VariableId table{};
  std::vector<Slot> slots{};
  Count factor = 1;
};

/// The numbers of rows, inboxes and outboxes that a task reads, writes and computes on.
struct ShardPasses {
  Count loads = 0;
  Count stores = 0;
  Count operations = 0;

  static ShardPasses of(const ShardTask& task);
};

/// The bundles to enter the kernel, as for PopLibs's binary op on floats. The collectives' own
/// kernels are unpublished.
inline constexpr Count shard_entry_bundles = 29;
/// The bundles to find each further slot's row, and to load its pointers.
inline constexpr Count shard_slot_bundles = 6;

std::unique_ptr<Vertex> make_vertex(ShardTask task);

}  // namespace tilesim::kernels
