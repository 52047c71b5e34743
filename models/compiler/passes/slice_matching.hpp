#pragma once

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// An op's position in the order of its slice. *Twins* are the same op in different slices.
struct SlicePosition {
  Count section = -1;               ///< Sections are parted by ops that need the whole batch.
  std::optional<Count> position{};  ///< Shared by twins. An op without one runs after its section.
};

/// By op. Slice 0 takes its sections and positions from the order. The other slices' ops are traced
/// to their twins in it through the graph, by their signatures and their neighbours.
std::vector<SlicePosition> match_slices(const Graph& graph, std::span<const Unit> order,
                                        Count factor);

/// How far the graph round two ops looks alike, to a depth.
Count isomorphism_score(const Graph& graph, OpId a, OpId b, Count depth);

}  // namespace tilesim::compiler
