#pragma once

#include <functional>

#include "models/compiler/planners/collectives/plan.hpp"
#include "models/kernels/shard.hpp"

/// What one tile does in each compute set of a collective. The estimate prices these tasks, and
/// lowering gives them their memory.
namespace tilesim::compiler::collectives {

/// One tile's memory for one phase.
struct TileBuffers {
  VariableId table{};  ///< What a reduce-scatter reads, or an all-gather fills.
  VariableId shard{};  ///< What a reduce-scatter fills, or an all-gather reads.
  std::function<VariableId(std::size_t lane)> inbox = [](std::size_t) { return VariableId{}; };
  std::function<VariableId(std::size_t lane)> outbox = [](std::size_t) { return VariableId{}; };
};

/// Whether a lane needs an outbox. An all-gather's lane of one round sends the shard itself.
inline bool has_outbox(const Phase& phase, const Lane& lane) {
  return phase.reduces || lane.rounds > 1;
}

/// Fills the outboxes for a phase's first round. `tile` counts among the table's.
kernels::ShardTask opening_task(const Phase& phase, const Table& table, Count tile,
                                const TileBuffers& buffers = {});

/// Takes in what came in one of these rounds.
kernels::ShardTask task_after(const Rounds& rounds, const Phase& phase, const Table& table,
                              Count tile, const TileBuffers& buffers = {});

inline const char* local_phase_name(const CollectiveAttributes& collective) {
  return Phase{.reduces = collective.reduces(), .group = {}, .lanes = {}}.name();
}

/// The whole of a collective that each replica can do alone.
kernels::ShardTask local_task(const CollectiveAttributes& collective, const Table& table,
                              Count tile, VariableId input = {}, VariableId result = {});

}  // namespace tilesim::compiler::collectives
