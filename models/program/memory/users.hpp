#pragma once

#include <string>
#include <vector>

#include "models/program/memory/allocation.hpp"

namespace tilesim {

/// Something that takes memory on a tile, as a report lists it.
struct MemoryUser {
  std::string name;
  Bytes bytes;
  OwnerId owner = no_owner;  ///< Set only for a temporary.
};

/// The contents of a tile at its fullest, largest first. Storages are listed by name, and the rest
/// by category.
std::vector<MemoryUser> memory_users_of(const Program& program, const Allocation& allocation,
                                        TileId tile);

}  // namespace tilesim
