#pragma once

#include <string>
#include <vector>

#include "models/program/memory/liveness.hpp"
#include "models/program/memory/usage.hpp"

namespace tilesim {

/// How full each tile is once a program's storages have addresses. A tile may be over its
/// capacity: judging that is the caller's job.
struct Allocation {
  Liveness liveness;
  std::vector<TileUsage> tiles;
  std::vector<Bytes> temp_bytes;  ///< Per owner: the most that its temporaries take on any tile.
  /// Per moment: the widest span of addresses on any tile, if a storage is placed then.
  std::vector<Bytes> spans;
};

/// Places every storage in its tiles' memories, reusing space between storages whose lifetimes do
/// not overlap.
Allocation allocate(const Program& program, const Machine& machine,
                    MemorySharing sharing = MemorySharing::Shared);

/// The variables' addresses, as `allocate` places them when all the ops share the chip.
MemoryMap map_memory(const Program& program, const Machine& machine);

/// Something that takes memory on a tile, as a report lists it.
struct MemoryUser {
  std::string name;
  Bytes bytes;
  OwnerId owner = no_owner;  ///< Set only for a temporary.
};

/// What a tile holds at its fullest, largest first: storages by name, the rest by category.
std::vector<MemoryUser> memory_users_of(const Program& program, const Allocation& allocation,
                                        TileId tile);

}  // namespace tilesim
