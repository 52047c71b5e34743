#pragma once

#include <memory>
#include <optional>

#include "models/program/vertex.hpp"

namespace tilesim::kernels {

/// A task that finds the k largest values in each of some lines. All its variables are row-major.
struct TopKTask {
  ElementType type{};
  Count lines = 0;
  Count length = 0;
  Count k = 0;
  VariableId values{};
  /// The index that goes with each value. If empty, each line's indices count up from
  /// `first_index`.
  std::optional<VariableId> indices{};
  Count first_index = 0;
  VariableId largest{};
  VariableId largest_indices{};
};

/// The worker cycles for one line. This kernel is not PopLibs's: it keeps the best values so far in
/// a heap. It is timed for values in a random order.
Count top_k_line_cycles(Count length, Count k);

/// The bundles to enter the kernel, as for PopLibs's multiSlice.
inline constexpr Count top_k_entry_bundles = 30;

/// A supervisor vertex, whose workers divide the lines.
std::unique_ptr<Vertex> make_vertex(TopKTask task);

}  // namespace tilesim::kernels
