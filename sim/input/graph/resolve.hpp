#pragma once

#include <set>

#include "models/compiler/workload.hpp"
#include "sim/input/graph/names.hpp"

namespace tilesim::input {

/// A trial resolution of a workload whose calls may not be wired correctly yet: its graph, and the
/// types that can be inferred. If an op refuses its inputs, all that depends on it stays untyped.
struct GraphPreview {
  Declarations declarations;  ///< Kept alive because `names` points to its aliases.
  Names names;
  compiler::Graph graph;
  std::set<compiler::ValueId> typed;  ///< The values whose types were inferred.

  std::optional<TensorType> type_of(const Scoped& name) const {
    const compiler::ValueId value = names.value(name);
    return typed.contains(value) ? std::optional(graph[value].type) : std::nullopt;
  }
};

/// `tiles` is the number of a chip's tiles that compute.
GraphPreview preview_of(Declarations declarations, Count tiles);

/// Resolves the names, reads the ops and infers every type. No pass has run on the result.
compiler::Workload resolve(Declarations declarations, Count tiles);

}  // namespace tilesim::input
