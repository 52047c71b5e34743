#pragma once

#include "models/compiler/ops/operation.hpp"
#include "models/compiler/planners/sparse/pattern.hpp"

namespace tilesim {

struct SparseWeights {
  sparse::Pattern pattern;
  std::function<float(Count)> value;  ///< By stored element.
  double density = 0;
};

/// A sparse layer's `weights` and `block`.
SparseWeights read_sparse_weights(const Field& op, ElementType type, const OpContext& context);

}  // namespace tilesim
