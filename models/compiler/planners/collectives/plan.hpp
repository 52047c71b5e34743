#pragma once

#include "models/compiler/planners/collectives/algorithm.hpp"
#include "models/compiler/planners/planner.hpp"

namespace tilesim::compiler::collectives {

/// How one tensor is spread over tiles. It is viewed as a table with one row (a shard) for each
/// member of the group, whose columns are divided among the tiles. Elements past its end are
/// padding.
struct Table {
  ElementType type{};
  TileSet tiles;
  std::vector<Count> widths;  ///< By tile: its columns, padded to whole vectors.
  SharedLayout input;
  SharedLayout result;
  std::vector<Box> blocks{};  ///< By tile, if it works in blocks: its part of each shard.

  Count columns(Interval of_tiles) const;
};

/// A collective, or several merged ones, which then share their rounds.
struct Plan {
  CollectiveAttributes collective;
  Count chips_per_replica = 1;
  std::vector<Phase> phases;  ///< None if each replica can work alone.
  std::vector<Table> tables;  ///< By op.

  Count rounds() const;
  Count compute_sets() const { return rounds() + std::max<Count>(std::ssize(phases), 1); }
};

/// The ops differ only in their tensors.
Plan plan(std::span<const Collective* const> ops, const PlanTarget& target);

/// Each round is priced by the flows of all the replicas, and by the kernel that adds or files the
/// shards.
Estimate estimate(const Plan& plan, const Machine& machine);

/// Emits the collective. The inputs must have the plan's layouts, with their padding written.
void lower(const Plan& plan, std::span<OpTensors> tensors, Builder& builder);

}  // namespace tilesim::compiler::collectives
