#pragma once

#include <set>

#include "models/compiler/workload.hpp"
#include "sim/input/graph/names.hpp"

namespace tilesim {

/// A first look at a workload whose calls may not be wired correctly yet: its graph, and the types
/// that can be inferred. An op that refuses its inputs leaves all that depends on it untyped.
struct GraphPreview {
  Declarations declarations;  ///< The names refer to its aliases.
  Names names;
  Graph graph;
  std::set<ValueId> typed;  ///< The values whose types were inferred.

  std::optional<TensorType> type_of(const Scoped& name) const {
    const ValueId value = names.value(name);
    return typed.contains(value) ? std::optional(graph[value].type) : std::nullopt;
  }
};

/// `tiles` is the number of a chip's tiles that compute.
GraphPreview preview_of(Declarations declarations, Count tiles);

/// Resolves the names, reads the ops and infers every type. No pass has run on the result.
Workload resolve(Declarations declarations, Count tiles);

}  // namespace tilesim
