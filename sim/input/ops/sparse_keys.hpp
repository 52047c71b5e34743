#pragma once

#include "sim/input/ops/sparse_weights.hpp"

/// The keys of `sparse_fc`, but for its weights.
namespace tilesim::input {

/// The passes that a key lists, in their usual order.
compiler::sparse::Passes read_passes(const Field& op, std::string_view key);

/// Refuses what only a dynamic layer can do, if the layer is static.
void refuse_dynamic_keys_if_static(const Field& op);

compiler::sparse::Options read_sparse_options(const Field& op, const compiler::OpDefaults& common);

/// The layer that the planner sees. Its batch and element type are those of the input `dense`.
compiler::sparse::Layer layer_of(const Field& op, const compiler::SparseWeights& weights,
                                 const TensorType& dense, const compiler::sparse::Options& options,
                                 const compiler::OpDefaults& common);

compiler::UseDense read_use_dense(const Field& op);

}  // namespace tilesim::input
