#pragma once

#include <string>
#include <vector>

#include "models/program/memory/liveness.hpp"
#include "models/program/memory/usage.hpp"

namespace tilesim {

/// Where a program's variables lie, and how full that leaves each tile. A tile may be over its
/// capacity: judging that is the caller's job.
struct Allocation {
  Liveness liveness;
  std::vector<Count> addresses;  ///< Per variable, from the start of its tile's data.
  std::vector<TileUsage> tiles;
  std::vector<Bytes> temp_bytes;  ///< Per owner: the most that its temporaries take on any tile.
};

Allocation allocate(const Program& program, const Machine& machine,
                    Tenancy tenancy = Tenancy::Shared);

struct Tenant {
  std::string name;
  Bytes bytes;
  OwnerId owner = no_owner;  ///< Of a temporary.
};

/// What a tile holds at its fullest, largest first: variables by name, the rest by category.
std::vector<Tenant> tenants_of(const Program& program, const Allocation& allocation, TileId tile);

}  // namespace tilesim
