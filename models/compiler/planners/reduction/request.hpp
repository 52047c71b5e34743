#pragma once

#include <optional>
#include <vector>

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/ops/reduce_contract.hpp"
#include "models/kernels/reduce_function.hpp"

namespace tilesim::compiler::reduction {

/// A contract, and the layouts of its tensors.
struct Request {
  Contract contract;
  SharedLayout input{};
  SharedLayout output{};  ///< Null unless the caller supplies the output.
  SharedLayout scale{};   ///< Null unless the scale is a tensor.
};

/// The columns that a kernel processes at a time: two vectors for a sum, and otherwise one.
constexpr Count grain_of(kernels::ReduceFunction function, ElementType type) {
  return lanes_of(type) * (kernels::is_sum(function) ? 2 : 1);
}

/// Each tile's columns of a linearly mapped output: whole vectors, and at least four to a tile.
std::vector<Interval> linear_output_parts(Count columns, ElementType type, TileSet tiles);

}  // namespace tilesim::compiler::reduction
