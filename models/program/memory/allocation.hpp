#pragma once

#include <vector>

#include "models/program/memory/liveness.hpp"
#include "models/program/memory/usage.hpp"

namespace tilesim {

/// The memory use of each tile, once a program's storages have addresses. A tile may be over its
/// capacity, which the caller must check.
struct Allocation {
  Liveness liveness;
  std::vector<TileUsage> tiles;
  /// For each owner, the most that its temporaries take on any tile.
  std::vector<Bytes> temp_bytes;
  /// For each moment at which a storage is placed, the widest span of addresses on any tile.
  std::vector<Bytes> spans;
};

/// Places every storage in its tiles' memories, reusing space between storages whose lifetimes do
/// not overlap.
Allocation allocate(const Program& program, const Machine& machine,
                    MemorySharing sharing = MemorySharing::Shared);

/// The variables' addresses, as `allocate` places them when all the ops share the chip.
MemoryMap map_memory(const Program& program, const Machine& machine);

}  // namespace tilesim
