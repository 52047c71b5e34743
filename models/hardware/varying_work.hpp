#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/hardware/counters.hpp"
#include "models/program/keyed_vertex.hpp"
#include "models/program/program.hpp"

namespace tilesim::hardware {

/// Times a compute set whose work varies, on all its tiles and one iteration at a time. Work that a
/// `KeyedVertex` names is timed once, and then looked up.
class VaryingWork {
 public:
  VaryingWork(const Compute& compute, const TileParameters& tile);

  /// Calls `visit` with the number and the cycles of each tile that has vertices. Their activity is
  /// added to `counters`.
  template <class Visit>
  void run(Count iteration, Counters& counters, const Visit& visit) {
    for (const TileWork& work : m_tiles) {
      visit(work.tile, cycles_of(work, iteration, counters));
    }
    count_uses(counters);
  }

 private:
  struct TileWork {
    Count tile = 0;
    std::span<const Launch> launches;
    const KeyedVertex* keyed = nullptr;  ///< Set if it is the tile's only vertex.
  };

  struct Known {
    Cycles cycles;
    Count uses = 0;  ///< In this iteration.
    Counters counters;
  };

  Cycles cycles_of(const TileWork& work, Count iteration, Counters& counters);
  void learn(Count key, const TileWork& work, Count iteration);
  void count_uses(Counters& counters);

  const TileParameters& m_parameters;
  std::vector<TileWork> m_tiles;
  std::vector<std::unique_ptr<Known>> m_known;  ///< By key.
  std::vector<Known*> m_used;                   ///< In this iteration.
};

}  // namespace tilesim::hardware
