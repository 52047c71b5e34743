#pragma once

#include "models/compiler/ops/pointwise.hpp"

namespace tilesim::compiler {

Reference pointwise_reference(const PointwiseAttributes& attributes, const TensorType& type,
                              Arrays inputs);

}  // namespace tilesim::compiler
