#pragma once

#include "models/compiler/passes/catalogue.hpp"
#include "models/compiler/passes/settings.hpp"

namespace tilesim {

/// All that one replica does in one turn of the step loop.
struct Schedule {
  Graph graph;
  std::vector<Unit> order;
  std::vector<Definition> definitions;
  Count chips = 1;
  Count lag = 0;  ///< The largest of any op.
  std::vector<std::string> notes{};

  const Definition& definition_of(const Op& op) const { return definitions[index(op.definition)]; }
  TaskKind kind_of(const Op& op) const;
};

/// Runs the passes over a workload's graph, whose ops are defined in the catalogue.
Schedule make_schedule(Graph graph, Catalogue catalogue, const RunSettings& run,
                       const Machine& machine);

}  // namespace tilesim
