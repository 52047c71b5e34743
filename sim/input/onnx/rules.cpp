#include "sim/input/onnx/rules.hpp"

#include <fmt/format.h>

namespace tilesim::input::onnx {
namespace {

const Rules& all_rules() {
  static const Rules rules = [] {
    Rules all;
    for (const auto family : {activation_rules,
                              arithmetic_rules,
                              attention_rules,
                              batch_norm_rules,
                              control_rules,
                              einsum_rules,
                              fused_attention_rules,
                              fused_quantisation_rules,
                              fused_rules,
                              index_rules,
                              norm_rules,
                              pad_rules,
                              product_rules,
                              quantisation_rules,
                              recurrent_rules,
                              reduction_rules,
                              resize_rules,
                              sequence_rules,
                              shape_rules,
                              transposed_convolution_rules,
                              window_rules}) {
      all.merge(family());
    }
    return all;
  }();
  return rules;
}

std::string full_type(const Node& node) {
  return node.domain.empty() ? node.type : node.domain + "." + node.type;
}

/// What is not supported about a node, for a message. Empty if it is supported.
std::string unsupported_part(const Node& node) {
  if (rule_for(node) == nullptr) {
    return full_type(node);
  }
  const auto kernel = node.attributes.find("kernel_shape");
  if (kernel != node.attributes.end() && kernel->second.integers.size() > 2) {
    return node.type + " on over two spatial axes";
  }
  const bool has_more_outputs = node.outputs.size() > 1 && !node.outputs[1].empty();
  const bool is_old_norm = node.type == "BatchNormalization" && !is_in_training_mode(node);
  return has_more_outputs && (node.type == "MaxPool" || is_old_norm)
             ? node.type + " with further outputs"
             : "";
}

}  // namespace

bool is_in_training_mode(const Node& node) {
  const auto mode = node.attributes.find("training_mode");
  return mode != node.attributes.end() && mode->second.integers == std::vector<Count>{1};
}

const Rule* rule_for(const Node& node) {
  // These mean the same in every domain that has them.
  const bool is_universal = node.type == "Silu" || node.type == "Gelu";
  const auto found = all_rules().find(is_universal ? node.type : full_type(node));
  return found == all_rules().end() ? nullptr : &found->second;
}

void check_support(const Model& model) {
  constexpr Count oldest_opset = 7;
  constexpr std::size_t most_named = 20;
  std::map<std::string, std::vector<std::string>> nodes;
  for_each_node(model.nodes, [&](const Node& node) {
    nodes[node.type.empty() ? "a nameless one" : unsupported_part(node)].push_back(node.name);
  });
  nodes.erase("");
  std::vector<std::string> lines;
  for (const auto& [type, names] : nodes) {
    const std::span<const std::string> named =
        std::span(names).first(std::min(names.size(), most_named));
    lines.push_back(fmt::format(
        "{} at '{}'{}", type, fmt::join(named, "', '"),
        names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : ""));
  }
  if (!lines.empty()) {
    throw InputError(fmt::format("these operators are not supported: {}", fmt::join(lines, "; ")),
                     "export the model without them; docs/models.md lists those that are");
  }
  if (model.opset > 0 && model.opset < oldest_opset) {
    throw InputError(fmt::format("opset {} is too old", model.opset),
                     fmt::format("export it with {} or later", oldest_opset));
  }
}

}  // namespace tilesim::input::onnx
