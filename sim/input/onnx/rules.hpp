#pragma once

#include "sim/input/onnx/node_context.hpp"

namespace tilesim::input::onnx {

/// Gives a node's outputs, or the first of them.
using Rule = std::function<Terms(const NodeContext&)>;
/// By operator. One that is not standard has its domain in front, as in `com.microsoft.FastGelu`.
using Rules = std::map<std::string_view, Rule>;

// Each is in the file of its name.
Rules activation_rules();
Rules arithmetic_rules();
Rules attention_rules();
Rules control_rules();
Rules einsum_rules();
Rules fused_attention_rules();
Rules fused_quantisation_rules();
Rules fused_rules();
Rules index_rules();
Rules layer_rules();
Rules norm_rules();
Rules pad_rules();
Rules quantisation_rules();
Rules recurrent_rules();
Rules reduction_rules();
Rules resize_rules();
Rules sequence_rules();
Rules shape_rules();
Rules transposed_convolution_rules();

/// Whether a BatchNormalization takes the statistics of its own batch.
bool is_in_training_mode(const Node& node);

/// Null if the operator is not supported.
const Rule* rule_for(const Node& node);

/// Throws an InputError that lists all the operators of a model that are not supported.
void check_support(const Model& model);

}  // namespace tilesim::input::onnx
