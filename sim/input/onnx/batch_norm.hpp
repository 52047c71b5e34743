#pragma once

#include <optional>

#include "sim/input/onnx/node_context.hpp"

/// Batch normalisation for inference, which a convolution before it may absorb. In each function,
/// `context` is that of the BatchNormalization node.
namespace tilesim::input::onnx {

struct WeightsAndBias {
  Term weights = nullptr;
  Term bias = nullptr;  ///< Null if the convolution has none.
};

/// A convolution's weights and bias with the normalisation folded in. Nothing if their type would
/// lose too much precision.
std::optional<WeightsAndBias> with_batch_norm_folded(const NodeContext& context,
                                                     WeightsAndBias layer);

/// The normalisation of x, as a product and a sum.
Term batch_normalised(const NodeContext& context, Term x);

}  // namespace tilesim::input::onnx
