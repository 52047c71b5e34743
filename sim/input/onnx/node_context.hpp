#pragma once

#include "models/core/wording.hpp"
#include "sim/input/onnx/writer.hpp"

namespace tilesim::input::onnx {

/// The options and the writer that all the nodes of a model share.
struct ModelContext {
  Writer& writer;
  std::optional<ElementType> dtype;
  double sparse_below = 0;
  bool sparse_static = false;
  bool trains = false;
  /// Translates a subgraph on some inputs, and gives its outputs.
  std::function<Terms(const Subgraph&, const Terms&)> run{};

  /// The type that a tensor of the model runs in.
  ElementType running(ElementType stored) const {
    return is_floating(stored) ? dtype.value_or(stored) : stored;
  }
};

/// One node, as its rule sees it. Its accessors throw an InputError for an invalid node, and the
/// caller adds the node's name.
class NodeContext : public ModelContext {
 public:
  /// An input that is left out is null.
  NodeContext(const ModelContext& context, const Node& given_node, Terms given_inputs)
      : ModelContext(context), node(given_node), inputs(std::move(given_inputs)) {}

  Term input(std::size_t position) const;
  Term optional_input(std::size_t position) const;
  /// The tensors in an input that is a sequence.
  Terms sequence(std::size_t position) const;
  /// All the inputs. It requires at least one, and that none is left out.
  Terms all_inputs() const;

  const Attribute* attribute(std::string_view name) const;
  Count integer(std::string_view name, Count otherwise) const;
  double real(std::string_view name, double otherwise) const;
  /// A normalisation's `epsilon`, or else ONNX's default.
  double epsilon() const;
  bool flag(std::string_view name) const { return integer(name, 0) != 0; }
  std::string text(std::string_view name, std::string_view otherwise = {}) const;
  /// A text attribute that must be one of `known`. The first is the default.
  std::string choice(std::string_view name, const Words& known) const;
  /// Refuses any other attribute, for an operator that gains new ones from release to release.
  void allow_only(const Words& names) const;
  /// Refuses any input from this one on.
  void allow_inputs_before(std::size_t end) const;
  /// An integer attribute that must be given, and be at least 1.
  Count size(std::string_view name) const;
  /// The attribute `axis` of the first input, counted from the front.
  Count axis(Count otherwise) const;
  std::vector<Count> integers(std::string_view name, std::vector<Count> otherwise = {}) const;

  /// The values of an input that must be known when the program is built.
  std::vector<double> numbers(std::size_t position) const;
  std::vector<Count> list(std::size_t position) const;
  /// The value of such an input that has one element.
  Count number(std::size_t position) const;
  /// A list that older opsets give as the attribute `name`, and newer ones as an input. Empty if
  /// there is neither.
  std::vector<Count> list(std::string_view name, std::size_t position) const;

  /// An axis counted from the front. A negative `axis` counts from the end.
  static Count axis_within(Count axis, Count rank);

  /// A constant of another term's type.
  Term scalar(double value, Term like) const {
    return writer.filled({{}, like->type.element}, value);
  }

  Term op(std::string_view kind, const Terms& operands, const Literal::Entries& keys = {}) const {
    return writer.op(kind, operands, keys);
  }
  /// An op whose second operand is a number.
  Term with_number(std::string_view kind, Term term, double value) const {
    return writer.op(kind, {term, scalar(value, term)});
  }
  /// A cast to one of the model's types.
  Term cast_as_model(Term term, ElementType type) const;
  /// A cast to the type that another term has in the model.
  Term cast_like(Term term, const Value* like) const;

  /// The first output of a standard operator, for a rule that is made of others.
  Term apply(const std::string& type, const Terms& operands,
             const Attributes& attributes = {}) const;

  const Node& node;
  Terms inputs;
  /// For a convolution, the batch normalisation to fold into it, if any.
  const NodeContext* normalisation = nullptr;
};

/// Refuses a node that breaks its operator's definition.
[[noreturn]] void refuse_as_invalid(std::string_view fault);
/// Refuses such a node, unless `is_valid`.
void require_valid(bool is_valid, std::string_view fault);

/// Refuses a node that uses a part of its operator that has no translation, if `is_used`.
void refuse_if(bool is_used, std::string_view part);

}  // namespace tilesim::input::onnx
