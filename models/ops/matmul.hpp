#pragma once

#include "models/dense/search.hpp"
#include "models/ops/matmul_shapes.hpp"
#include "models/ops/operation.hpp"

namespace tilesim {

/// For other ops that run as dense products.
std::unique_ptr<Operation> make_matmul(MatmulShapes shapes, ElementType type,
                                       std::optional<ElementType> partials,
                                       const dense::Options& options, const Machine& machine);

/// The cycles of its best plan on the whole chip.
Cycles estimate_matmul(const Operation& matmul, const Machine& machine);

}  // namespace tilesim
