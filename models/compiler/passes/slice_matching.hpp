#pragma once

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// An op's position in the order of its slice. *Twins* are the same op in different slices.
struct SlicePosition {
  /// The section of the order. An op that needs the whole batch ends a section.
  Count section = -1;
  /// The position that the op shares with its twins. An op with no twin runs after its section.
  std::optional<Count> position{};
};

/// Finds each op's position. The ops of slice 0 take their sections and positions from `order`.
/// Those of the other slices are matched to their twins in slice 0, by their signatures and their
/// neighbours in the graph.
std::vector<SlicePosition> match_slices(const Graph& graph, std::span<const Unit> order,
                                        Count factor);

}  // namespace tilesim::compiler
