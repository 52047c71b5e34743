#pragma once

#include <memory>

#include "models/compile/declarations.hpp"
#include "models/graph/graph.hpp"
#include "models/ops/operation.hpp"

namespace tilesim {

/// A workload whose names are resolved, whose shapes agree, and whose ops are in order.
struct Workload {
  Graph graph;  ///< Its first values are the sources.
  std::vector<Source> sources;
  std::vector<std::string> output_names;  ///< Beside the graph's outputs.
  std::vector<const OpKind*> kinds;       ///< Per op.
  /// Per op. Ops with equal keys and input types share one.
  std::vector<std::shared_ptr<const Operation>> operations;
  std::vector<Unit> order;
  Count seed = 0;
  Count steps = 1;
};

Workload resolve(Declarations declarations, const Machine& machine);

/// The plain reference for each output, given the values of each source.
std::vector<Reference> evaluate(const Workload& workload, const std::vector<Array>& sources);

}  // namespace tilesim
