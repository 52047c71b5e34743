#pragma once

#include "models/compiler/ops/reduce_contract.hpp"
#include "models/compiler/ops/reference.hpp"

namespace tilesim::compiler {

/// The reference for a reduction. `inputs` are the tensor to reduce, then any tensor to update, and
/// then any scale.
Reference reduce_reference(const reduction::Contract& contract, const Shape& result_shape,
                           Arrays inputs);

}  // namespace tilesim::compiler
