#pragma once

#include "sim/input/onnx/writer.hpp"

namespace tilesim::input::onnx {

/// What holds for a whole model.
struct ModelContext {
  Writer& writer;
  std::optional<ElementType> dtype;
  double sparse_below = 0;
  bool sparse_static = false;

  /// The type that a tensor of the model runs in.
  ElementType running(ElementType stored) const {
    return is_floating(stored) ? dtype.value_or(stored) : stored;
  }
};

/// One node, as its rule sees it. What is wrong throws an InputError, which the caller locates.
class NodeContext : public ModelContext {
 public:
  /// An input that is left out is null.
  NodeContext(const ModelContext& context, const Node& given_node, Terms given_inputs)
      : ModelContext(context), node(given_node), inputs(std::move(given_inputs)) {}

  Term input(std::size_t position) const;
  Term optional_input(std::size_t position) const {
    return position < inputs.size() ? inputs[position] : nullptr;
  }
  /// There is at least one, and none is left out.
  Terms all_inputs() const;

  const Attribute* attribute(std::string_view name) const;
  Count integer(std::string_view name, Count otherwise) const;
  double real(std::string_view name, double otherwise) const;
  std::string text(std::string_view name) const;
  std::vector<Count> integers(std::string_view name, std::vector<Count> otherwise = {}) const;

  /// The values of an input that must be known when the program is built.
  std::vector<double> numbers(std::size_t position) const;
  std::vector<Count> list(std::size_t position) const;
  /// Older opsets give as an attribute what newer ones give as an input. Empty if there is neither.
  std::vector<Count> list(std::string_view name, std::size_t position) const;

  /// Counted from the front.
  static Count axis_within(Count axis, Count rank);

  /// A constant of another term's type.
  Term scalar(double value, Term like) const {
    return writer.filled({{}, like->type.element}, value);
  }

  const Node& node;
  Terms inputs;
  const NodeContext* normalisation =
      nullptr;  ///< For a convolution: the node to fold into it, if any.
};

/// Gives a node's outputs, or the first of them.
using Rule = std::function<Terms(const NodeContext&)>;
using Rules = std::map<std::string_view, Rule>;

// Each file's rules, by operator.
Rules arithmetic_rules();
Rules layer_rules();
Rules shape_rules();

}  // namespace tilesim::input::onnx
