#pragma once

#include <vector>

#include "models/program/memory/usage.hpp"
#include "models/program/program.hpp"

namespace tilesim {

/// The memory of each tile's code, vertex state and stacks. A statement counts once, however often
/// it runs.
std::vector<TileUsage> count_overheads(const Program& program, const Machine& machine,
                                       std::optional<OwnerId> only = std::nullopt);

}  // namespace tilesim
