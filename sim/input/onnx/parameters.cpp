#include "sim/input/onnx/parameters.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "sim/input/onnx/fixed_tables.hpp"
#include "sim/input/onnx/input_roles.hpp"

namespace tilesim::input::onnx {
namespace {

class ParameterFinder {
 public:
  explicit ParameterFinder(const Model& model) : m_model(model) {
    for (const StoredTensor& tensor : model.initializers) {
      m_stored.emplace(tensor.name, &tensor);
    }
    for_each_node(model.nodes, [&](const Node& node) { note(node); });
    find_activations();
    find_differentiable();
  }

  Parameters run(bool reads_values) const {
    std::vector<std::string> names;
    std::vector<const StoredTensor*> ambiguous;
    for (const StoredTensor& tensor : m_model.initializers) {
      if (!is_floating(tensor.type.element) || !m_differentiable.contains(tensor.name)) {
        continue;
      }
      if (is_layer_weight(tensor.name)) {
        names.push_back(tensor.name);
      } else if (may_be_learnt(tensor)) {
        ambiguous.push_back(&tensor);
      }
    }
    for (const StoredTensor* tensor : reads_values ? without_tables(ambiguous) : ambiguous) {
      names.push_back(tensor->name);
    }
    for (const Node& node : m_model.nodes) {
      if (stands_for_weights(node)) {
        names.push_back(node.outputs.front());
      }
    }
    Parameters parameters;
    for (const std::string& name : names) {
      parameters[name] = {.has_one_layer = has_one_layer(name)};
    }
    return parameters;
  }

 private:
  struct Read {
    const Node* node = nullptr;
    std::size_t input = 0;
  };

  void note(const Node& node) {
    m_nodes.push_back(&node);
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      m_reads[node.inputs[input]].push_back({&node, input});
    }
    for (const std::string& output : node.outputs) {
      m_producers.emplace(output, &node);
    }
  }

  std::span<const Read> reads_of(const std::string& name) const {
    const auto found = m_reads.find(name);
    return found != m_reads.end() ? found->second : std::span<const Read>{};
  }

  bool is_made_by(const std::string& name, std::string_view type) const {
    return m_producers.contains(name) && m_producers.at(name)->type == type;
  }

  bool feeds(const Node& node, std::string_view type) const {
    return !node.outputs.empty() &&
           std::ranges::any_of(reads_of(node.outputs.front()),
                               [&](const Read& read) { return read.node->type == type; });
  }

  /// Finds the activations: values that depend on a floating input or an embedding, and not only on
  /// positions and sizes.
  void find_activations() {
    for (const GraphInput& input : m_model.inputs) {
      if (is_floating(input.type)) {
        m_activations.insert(input.name);
      }
    }
    for (const Node* node : m_nodes) {
      for (std::size_t input = 0; input < node->inputs.size(); ++input) {
        const std::string& name = node->inputs[input];
        const bool embeds = node->type == "Gather" && m_stored.contains(name) &&
                            is_floating(m_stored.at(name)->type.element);
        if (role_of_input(*node, input) != InputRole::Setting &&
            (embeds || m_activations.contains(name))) {
          m_activations.insert(node->outputs.begin(), node->outputs.end());
        }
      }
    }
  }

  bool is_setting(const Read& read) const {
    const Node& node = *read.node;
    // The angles of a position encoding come from fixed frequencies.
    if (node.type == "Sin" || node.type == "Cos") {
      return !m_activations.contains(node.inputs[read.input]);
    }
    // PyTorch writes a group norm as an instance norm with ones and zeros, between two reshapes.
    if (node.type == "InstanceNormalization" && read.input > 0) {
      return is_made_by(node.inputs.front(), "Reshape") && feeds(node, "Reshape");
    }
    return role_of_input(node, read.input) == InputRole::Setting;
  }

  /// Finds the values that a gradient can reach, from the outputs of the model and of its
  /// subgraphs.
  void find_differentiable() {
    m_differentiable.insert(m_model.outputs.begin(), m_model.outputs.end());
    for (const Node* node : m_nodes) {
      for (const auto& [name, attribute] : node->attributes) {
        if (attribute.graph) {
          m_differentiable.insert(attribute.graph->outputs.begin(), attribute.graph->outputs.end());
        }
      }
    }
    const auto is_reached = [&](const std::string& name) {
      return !name.empty() && m_differentiable.contains(name);
    };
    for (const Node* node : std::views::reverse(m_nodes)) {
      for (std::size_t input = 0; input < node->inputs.size(); ++input) {
        if (std::ranges::any_of(node->outputs, is_reached) && !is_setting({node, input})) {
          m_differentiable.insert(node->inputs[input]);
        }
      }
    }
  }

  /// The nodes that read a tensor, directly or through views.
  std::vector<Read> final_reads(const std::string& name) const {
    std::vector<Read> found;
    std::set<const Node*> views;
    for (std::vector open{name}; !open.empty();) {
      const std::span<const Read> reads = reads_of(open.back());
      open.pop_back();
      for (const Read& read : reads) {
        if (role_of_input(*read.node, read.input) != InputRole::Viewed) {
          found.push_back(read);
        } else if (views.insert(read.node).second) {
          open.insert(open.end(), read.node->outputs.begin(), read.node->outputs.end());
        }
      }
    }
    return found;
  }

  bool is_layer_weight(const std::string& name) const {
    return std::ranges::any_of(final_reads(name), [&](const Read& read) {
      return role_of_input(*read.node, read.input) == InputRole::Weight && !is_setting(read);
    });
  }

  /// Whether a tensor that no layer takes as its weights may still be learnt, as a bias that an Add
  /// reads is.
  bool may_be_learnt(const StoredTensor& tensor) const {
    const std::vector<Read> reads = final_reads(tensor.name);
    const auto is_bias = [&](const Read& read) {
      const auto is_product = [&](const std::string& name) { return is_made_by(name, "MatMul"); };
      return read.node->type == "Add" && std::ranges::any_of(read.node->inputs, is_product);
    };
    if (tensor.type.elements() <= 1) {
      return tensor.type.shape == Shape{1} && std::ranges::any_of(reads, is_bias);
    }
    return std::ranges::any_of(reads, [](const Read& read) {
      return role_of_input(*read.node, read.input) == InputRole::Operand;
    });
  }

  std::vector<const StoredTensor*> without_tables(std::vector<const StoredTensor*> tensors) const {
    const auto is_on_scores = [&](const Read& read) { return feeds(*read.node, "Softmax"); };
    std::erase_if(tensors, [&](const StoredTensor* tensor) {
      return is_attention_mask(*tensor,
                               std::ranges::all_of(final_reads(tensor->name), is_on_scores));
    });
    return without_rotary_tables(tensors);
  }

  /// Whether a node is a ConstantOfShape in place of weights, as in models that are published
  /// without them.
  bool stands_for_weights(const Node& node) const {
    return node.type == "ConstantOfShape" && !node.inputs.empty() && !node.outputs.empty() &&
           m_stored.contains(node.inputs.front()) && is_layer_weight(node.outputs.front());
  }

  bool has_one_layer(const std::string& name) const {
    const std::vector<Read> reads = final_reads(name);
    // A node of a subgraph may run many times.
    const auto is_reader = [&](const Node& node) { return &node == reads.front().node; };
    return reads.size() == 1 && is_one_product(*reads.front().node) &&
           std::ranges::any_of(m_model.nodes, is_reader);
  }

  const Model& m_model;
  std::vector<const Node*> m_nodes;  ///< All the nodes, including those of subgraphs.
  std::map<std::string, const StoredTensor*> m_stored;
  std::map<std::string, const Node*> m_producers;
  std::map<std::string, std::vector<Read>> m_reads;
  std::set<std::string> m_activations;
  std::set<std::string> m_differentiable;
};

}  // namespace

Parameters parameters_of(const Model& model, bool reads_values) {
  return ParameterFinder(model).run(reads_values);
}

}  // namespace tilesim::input::onnx
