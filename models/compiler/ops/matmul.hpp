#pragma once

#include "models/compiler/ops/matmul_shapes.hpp"
#include "models/compiler/ops/operation.hpp"
#include "models/compiler/planners/dense/search.hpp"

namespace tilesim {

/// For other ops that run as dense products.
std::unique_ptr<Operation> make_matmul(MatmulShapes shapes, ElementType type,
                                       std::optional<ElementType> partials,
                                       const dense::Options& options, const Machine& machine);

/// The cycles of its best plan on the whole chip.
Cycles estimate_matmul(const Operation& matmul, const Machine& machine);

}  // namespace tilesim
