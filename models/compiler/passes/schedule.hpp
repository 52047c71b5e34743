#pragma once

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/passes/settings.hpp"

namespace tilesim::compiler {

/// All that one replica does in one turn of the step loop.
struct Schedule {
  Graph graph;
  std::vector<Unit> order;
  Count chips = 1;
  Count lag = 0;  ///< The largest of any op.
  std::vector<std::string> notes{};
};

/// Is shown the graph after each pass, with the order of its ops once there is one.
using OnPass =
    std::function<void(std::string_view pass, const Graph&, std::span<const Unit> order)>;

/// Runs the passes over a workload's graph, and verifies it after each.
Schedule make_schedule(Graph graph, const RunSettings& run, const Machine& machine,
                       const OnPass& on_pass = {});

}  // namespace tilesim::compiler
