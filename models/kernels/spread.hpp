#pragma once

#include <algorithm>
#include <utility>

#include "models/program/work.hpp"

namespace tilesim::kernels {

/// Bundles per element of a compiled scalar loop: a load, the operation and a branch.
inline constexpr Count scalar_loop_bundles = 3;

/// The supervisor's cycles to start its workers. With the launch and the local sync, the total is
/// within PopLibs's 9 to 20 clocks.
inline constexpr Cycles starting_workers{5};

/// The work of a supervisor vertex that only starts its workers.
inline Work on_all_workers(std::vector<WorkerGroup> workers) {
  Work work;
  WorkPhase& phase = work.phases.emplace_back();
  phase.supervisor = starting_workers;
  phase.workers = std::move(workers);
  return work;
}

/// Divides elements among the workers in whole grains, the larger shares first. `block_for` gives
/// the work for a number of elements.
template <class BlockFor>
std::vector<WorkerGroup> shared_evenly(Count elements, Count grain, Count workers,
                                       const BlockFor& block_for) {
  constexpr std::size_t most_groups = 4;  // Two sizes of whole shares, a ragged one, and none.
  const Count grains = ceil_div(elements, grain);
  const Count least_grains = grains / workers;
  const Count larger_shares = grains % workers;
  std::vector<WorkerGroup> groups;
  groups.reserve(most_groups);
  Count last_share = -1;
  for (Count worker = 0; worker < workers; ++worker) {
    const Count own_grains = least_grains + (worker < larger_shares ? 1 : 0);
    const Count share = std::min(own_grains * grain, elements);
    elements -= share;
    if (std::exchange(last_share, share) == share) {
      ++groups.back().size;
    } else {
      groups.emplace_back().blocks.push_back(block_for(share));
    }
  }
  return groups;
}

/// The work of a supervisor vertex whose workers share its elements evenly.
template <class BlockFor>
Work spread_over_workers(Count elements, Count grain, Count workers, const BlockFor& block_for) {
  return on_all_workers(shared_evenly(elements, grain, workers, block_for));
}

}  // namespace tilesim::kernels
