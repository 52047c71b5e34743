#pragma once

#include <algorithm>
#include <utility>

#include "models/hardware/profile.hpp"
#include "models/hardware/rendezvous.hpp"
#include "models/program/program.hpp"

namespace tilesim {

/// Charges each step with how far it advances the latest finish time of its tile set.
class StepLedger {
 public:
  explicit StepLedger(const Program& program) : m_steps(program.steps.size()) {
    for (const TileSet& set : program.tile_sets) {
      m_sets.emplace_back(set.size);
    }
  }

  /// A tile's clock before and after a step, and the cycles between that it spent in the barrier.
  struct Progress {
    Cycles start;
    Cycles finish;
    Cycles in_sync;
  };

  /// Every tile of the set reports every step. `ordinal` counts the set's steps as they run.
  void report(TileSetId set, Count ordinal, StepId step, const Progress& tile) {
    const auto latest = m_sets[index(set)].pass(ordinal, [&](Progress& so_far) {
      so_far = {std::max(so_far.start, tile.start), std::max(so_far.finish, tile.finish),
                std::max(so_far.in_sync, tile.in_sync)};
    });
    if (latest) {
      m_steps[index(step)].total += latest->finish - latest->start;
      m_steps[index(step)].in_sync += latest->in_sync;
    }
  }

  const std::vector<StepCycles>& steps() const { return m_steps; }

 private:
  std::vector<Rendezvous<Progress>> m_sets;
  std::vector<StepCycles> m_steps;
};

}  // namespace tilesim
