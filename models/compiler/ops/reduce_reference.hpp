#pragma once

#include "models/compiler/ops/reduce_contract.hpp"
#include "models/compiler/ops/reference.hpp"

namespace tilesim::compiler {

/// `inputs` are the tensor to reduce, then the one to update and the scale, where there are such.
Reference reduce_reference(const reduction::Contract& contract, const Shape& result_shape,
                           Arrays inputs);

}  // namespace tilesim::compiler
