#pragma once

#include <optional>
#include <vector>

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/ops/reduce_contract.hpp"
#include "models/kernels/reduce_function.hpp"

namespace tilesim::reduction {

/// A contract, and where its tensors lie.
struct Request {
  Contract contract;
  SharedLayout input{};
  SharedLayout output{};  ///< If it is supplied.
  SharedLayout scale{};   ///< If it is a tensor.
};

/// Columns that one pass of a kernel takes: a vector, or two where it accumulates.
constexpr Count grain_of(ReduceFunction function, ElementType type) {
  return lanes_of(type) * (is_sum(function) ? 2 : 1);
}

/// The layout of an output that nobody has placed: linear, in vectors, and four or more to a tile.
std::vector<Interval> linear_output_parts(Count columns, ElementType type, TileSet tiles);

}  // namespace tilesim::reduction
