#pragma once

#include "models/compiler/planners/reduction/draft.hpp"

namespace tilesim::reduction {

/// Adds a task to a round, with its regions in the form that its vertex takes. Operands that are
/// scattered or misaligned get a stand-in, and the copies that fill or empty it.
void add_task(Draft& draft, Round& round, TileId tile, ReductionTask task);

}  // namespace tilesim::reduction
