#pragma once

#include "models/compiler/ops/operation.hpp"

namespace tilesim {

/// One replica's flat share of a tensor. The last shares may end in padding.
TensorType shard_of(const TensorType& whole, Count replicas);

/// An all-gather that turns such shards back into the tensor.
std::unique_ptr<Operation> make_shard_gather(const TensorType& whole, Count replicas);

}  // namespace tilesim
