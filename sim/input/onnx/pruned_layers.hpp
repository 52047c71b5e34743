#pragma once

#include "sim/input/onnx/node_context.hpp"

/// Layers whose weights are mostly zeros, which `run.sparse_below` turns into sparse layers.
namespace tilesim::input::onnx {

/// Whether a layer's weights are stored in the model, and are sparser than `run.sparse_below`.
bool is_pruned(const NodeContext& context, Term weights);

/// A `sparse_fc` over the last axis of x. The weights are [out, in], or [in, out] if they are
/// transposed.
Term sparse_layer(const NodeContext& context, Term x, Term weights, bool is_transposed);

}  // namespace tilesim::input::onnx
