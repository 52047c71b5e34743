#pragma once

#include <memory>
#include <vector>

#include "models/program/vertex.hpp"

namespace tilesim::kernels {

/// The size of one tile's job, when it adds up slices of a product's partials.
struct PartialSumShape {
  Count elements = 0;  ///< The length of each slice, and of the result.
  Count slices = 0;
  ElementType partials{};
  ElementType output{};
  bool is_fast = false;  ///< The kernel may load through both ports.

  bool operator==(const PartialSumShape&) const = default;
};

/// The loop of the kernel that suits a shape. Each turn of it sums one vector of every slice.
struct PartialSumLoop {
  Cycles supervisor;
  Count entry = 0;  ///< Bundles before and after the loop.
  Count elements_per_turn = 0;
  Count bundles_per_turn = 0;  ///< In addition to loading, adding and storing.
  Demand per_turn{};

  static PartialSumLoop of(const PartialSumShape& shape);
};

struct PartialSumTask {
  /// Consecutive partials, which add into the output from its element `first` on.
  struct Term {
    Region partials;
    Count first = 0;
  };

  PartialSumShape shape;
  std::vector<Term> terms;
  VariableId output{};
  bool updates = false;  ///< The output's old values are one of the slices.
};

/// A supervisor vertex, whose workers divide the vectors.
std::unique_ptr<Vertex> make_vertex(PartialSumTask task);

}  // namespace tilesim::kernels
