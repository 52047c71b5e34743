#pragma once

#include "sim/input/onnx/node_context.hpp"

namespace tilesim::input::onnx {

/// Translates one node, and returns its outputs. Trailing outputs that it cannot make are left out.
/// Ops are written in the order of the calls that add them. So at most one argument of a function
/// may add any, since compilers evaluate arguments in different orders. Braced lists are safe.
using Rule = std::function<Terms(const NodeContext&)>;
/// Rules by operator. A non-standard operator has its domain in front, as in
/// `com.microsoft.FastGelu`.
using Rules = std::map<std::string_view, Rule>;

// Each family is defined in the file of the same name, or for batch norms in batch_norm.cpp.
Rules activation_rules();
Rules arithmetic_rules();
Rules attention_rules();
Rules batch_norm_rules();
Rules control_rules();
Rules einsum_rules();
Rules fused_attention_rules();
Rules fused_quantisation_rules();
Rules fused_rules();
Rules index_rules();
Rules norm_rules();
Rules pad_rules();
Rules product_rules();
Rules quantisation_rules();
Rules recurrent_rules();
Rules reduction_rules();
Rules resize_rules();
Rules sequence_rules();
Rules shape_rules();
Rules transposed_convolution_rules();
Rules window_rules();

/// Whether a BatchNormalization takes the statistics of its own batch.
bool is_in_training_mode(const Node& node);

/// A node's rule, or null if its operator is not supported.
const Rule* rule_for(const Node& node);

/// Throws an InputError that lists all the operators of a model that are not supported.
void check_support(const Model& model);

}  // namespace tilesim::input::onnx
