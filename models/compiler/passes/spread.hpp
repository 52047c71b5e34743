#pragma once

#include "models/compiler/passes/schedule.hpp"

namespace tilesim::compiler {

struct SpreadChoice {
  std::vector<Placement> placements{};  ///< One for each op.
  Spread summary{};
};

/// Automatic placement. It puts the ops in one order, and cuts that into a stretch for each chip.
/// Each stretch must fit in memory, and the slowest is made as quick as possible.
SpreadChoice choose_spread(const Graph& graph, const RunSettings& run, const Machine& machine);

/// The pass that gives each op its placement, as if the user had stated it.
Graph spread(Graph graph, const std::vector<Placement>& placements);

}  // namespace tilesim::compiler
