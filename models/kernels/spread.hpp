#pragma once

#include <algorithm>

#include "models/program/work.hpp"

namespace tilesim::kernels {

/// Bundles per element of a compiled scalar loop: a load, the operation and a branch.
inline constexpr Count scalar_loop_bundles = 3;

/// The supervisor's cycles to start its workers. With the launch and the local sync, the total is
/// within PopLibs's 9 to 20 clocks.
inline constexpr Cycles starting_workers{5};

/// The work of a supervisor vertex that only starts its workers.
inline Work on_all_workers(std::vector<WorkerBlocks> workers) {
  Work work;
  work.phases.push_back({.supervisor = starting_workers, .workers = std::move(workers)});
  return work;
}

/// One block of work for each worker. `block_of` is called with each worker's number in turn.
template <class BlockOf>
std::vector<WorkerBlocks> block_per_worker(Count workers, const BlockOf& block_of) {
  std::vector<WorkerBlocks> blocks;
  blocks.reserve(workers);
  for (Count worker = 0; worker < workers; ++worker) {
    blocks.push_back({block_of(worker)});
  }
  return blocks;
}

/// Divides elements among the workers in whole grains. `block_for` gives the work for a number of
/// elements.
template <class BlockFor>
Work spread_over_workers(Count elements, Count grain, Count workers, const BlockFor& block_for) {
  const Count grains = ceil_div(elements, grain);
  return on_all_workers(block_per_worker(workers, [&](Count worker) {
    const Count share = std::min(even_share(grains, workers, worker) * grain, elements);
    elements -= share;
    return block_for(share);
  }));
}

}  // namespace tilesim::kernels
