#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/hardware/counters.hpp"
#include "models/program/keyed_vertex.hpp"
#include "models/program/program.hpp"

namespace tilesim::hardware {

/// Times a compute set whose work varies, on all its tiles and one iteration at a time. Work that
/// has a key is timed once, and then looked up.
class VaryingWork {
 public:
  VaryingWork(const Compute& compute, const TileParameters& tile);

  /// The tiles that have vertices.
  std::span<const TileId> tiles() const { return m_tiles; }

  /// The cycles of each of those in an iteration. The vertices' activity is added to `counters`.
  std::span<const Cycles> run(Count iteration, Counters& counters);

 private:
  struct KnownWork {
    Cycles cycles;
    Count uses = 0;                        ///< In this iteration.
    std::unique_ptr<Counters> counters{};  ///< Null until the key has been met.
  };

  void look_up(Count iteration, Counters& counters);
  void learn(KnownWork& work, std::span<const Launch> launches, Count iteration) const;

  const TileParameters& m_parameters;
  const WorkKeys* m_work_keys = nullptr;
  std::vector<KnownWork> m_known;  ///< By key.

  // These have an item for each tile with vertices.
  std::vector<std::span<const Launch>> m_launches;
  std::vector<TileId> m_tiles;
  std::vector<WorkKey> m_keys;
  std::vector<Cycles> m_cycles;
};

}  // namespace tilesim::hardware
