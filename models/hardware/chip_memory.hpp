#pragma once

#include <optional>
#include <vector>

#include "models/program/program.hpp"

namespace tilesim::hardware {

/// The values in one chip's tiles.
///
/// State:     each tile's bytes, and the compute sets that it has timed but not yet computed.
/// Behaviour: no time depends on a value, and between two syncs no tile depends on another. So
///            vertices wait until someone looks, and then all the tiles run theirs side by side.
class ChipMemory {
 public:
  /// The program and the map must outlive it.
  ChipMemory(const Program& program, const MemoryMap& map, Count workers, Count replica);

  void compute_later(TileId tile, StatementId statement, Count iteration);

  /// Runs the vertices that are waiting.
  void catch_up();

  /// Copies the data of every message of an exchange to its receivers.
  void deliver(StatementId exchange);

  TileMemory& operator[](TileId tile);

 private:
  struct PendingCompute {
    StatementId statement{};
    Count iteration = 0;
  };

  void fill_constant(StorageId id);
  void compute(TileId tile, PendingCompute pending);
  void deliver(const Exchange& exchange, const Message& message, std::vector<std::byte>& wire);

  const Program& m_program;
  Count m_workers;
  Count m_replica;
  std::vector<std::optional<TileMemory>> m_tiles;
  std::vector<std::vector<PendingCompute>> m_pending;  ///< By tile.
  std::vector<TileId> m_pending_tiles;
};

}  // namespace tilesim::hardware
