#pragma once

#include "models/compiler/workload.hpp"
#include "models/program/memory/allocation.hpp"
#include "models/program/memory/users.hpp"
#include "sim/run/training_figures.hpp"

namespace tilesim::run {

/// A lower bound on the memory of a workload's fullest tile. It counts only the stacks and the
/// tensors that must be live together, so no choice of plans can need less.
struct MemoryBound {
  Bytes tile_bytes;          ///< The bound.
  compiler::Place place{};   ///< The chip and the group of tiles that set it.
  Count tiles = 0;           ///< How many tiles share the tensors.
  Bytes tensor_bytes{};      ///< Of all those tensors together.
  Bytes weight_bytes{};      ///< The part of that which is weights.
  Bytes own_weight_bytes{};  ///< The part of the weights that ops own, as a sparse layer does.
  MemoryUser largest_op{};   ///< The op whose inputs take the most of these tiles, and how much.
  std::vector<MemoryUser> tensors{};  ///< Largest first.
  bool is_mapped = false;             ///< The user's mappings put the tensors on one tile.
  MemoryParts parts{};                ///< `tensor_bytes`, as a training run's report divides them.
};

/// Computes the bound from the schedule and the tensors' sizes, without planning or lowering any
/// op.
MemoryBound memory_bound(const compiler::Workload& workload, const Machine& machine);

/// A lower bound on the data that all the tiles of one replica hold, each at its fullest. It too
/// takes no planning, and it still holds if automatic placement moves the ops later.
Bytes least_bytes_on_tiles(const compiler::Workload& workload);

}  // namespace tilesim::run
