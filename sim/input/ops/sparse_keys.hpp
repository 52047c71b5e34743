#pragma once

#include "sim/input/ops/sparse_weights.hpp"

/// The keys of `sparse_fc`, but for its weights.
namespace tilesim {

/// The passes that a key lists, in their usual order.
sparse::Passes read_passes(const Field& op, std::string_view key);

sparse::Options read_sparse_options(const Field& op);

/// For a batch of the type and size of `dense`.
sparse::Layer layer_of(const Field& op, const SparseWeights& weights, const TensorType& dense,
                       const sparse::Options& options);

UseDense read_use_dense(const Field& op);

}  // namespace tilesim
