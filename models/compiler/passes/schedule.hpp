#pragma once

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/passes/settings.hpp"

namespace tilesim {

/// All that one replica does in one turn of the step loop.
struct Schedule {
  Graph graph;
  std::vector<Unit> order;
  Count chips = 1;
  Count lag = 0;  ///< The largest of any op.
  std::vector<std::string> notes{};
};

/// Runs the passes over a workload's graph.
Schedule make_schedule(Graph graph, const RunSettings& run, const Machine& machine);

}  // namespace tilesim
