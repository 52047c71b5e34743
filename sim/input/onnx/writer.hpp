#pragma once

#include <deque>
#include <map>
#include <set>

#include "models/compiler/ir/operation.hpp"
#include "sim/input/literal.hpp"
#include "sim/input/onnx/model.hpp"

namespace tilesim::input::onnx {

struct Constant {
  std::function<Array()> values;  ///< Widened.
  bool is_at_hand = true;
  std::optional<double> fill{};  ///< If it is known that all its values are this.
  bool is_learnt = false;        ///< It is a parameter, or is folded from one.
};

/// Kinds of values that are no op of the workload.
inline constexpr std::string_view top_k_indices = "indices";   ///< The second result of its input.
inline constexpr std::string_view sequence_kind = "sequence";  ///< A list of its inputs.

/// A tensor of the workload, or an op's result.
struct Value {
  std::string name;
  TensorType type;
  std::optional<Constant> constant{};
  std::string kind{};  ///< Of the op, if it is one's.
  std::vector<Value*> inputs{};
  Literal::Entries keys{};
  bool is_named = false;     ///< By the model, and not only after the node that made it.
  Value* weights = nullptr;  ///< The constant that a sparse layer's pattern comes from.
  /// Its type in the model, which `dtype` does not change. None for a number that a rule brings.
  std::optional<ElementType> model_type{};
  compiler::SharedOperation operation{};  ///< What `kind` and `keys` mean. Null for a sparse layer.
  std::function<Array()>
      given{};  ///< Of an input of the model that has a file: its values, widened.
  std::shared_ptr<const Array> fixed{};  ///< Its values, once something that it steers has asked.
  /// Of a parameter that is being trained: its first values. It is no constant, so nothing folds
  /// it.
  std::optional<Constant> initial{};
  bool has_one_layer = false;  ///< As in `Parameter`.

  /// What the model holds for it, if anything.
  const std::optional<Constant>& stored() const { return constant ? constant : initial; }
  const Shape& shape() const { return type.shape; }
  Count rank() const { return std::ssize(type.shape); }
};

using Term = Value*;
using Terms = std::vector<Term>;
using Constants = std::map<std::string, std::function<Array()>>;

/// Writes a workload. The ops' own readers infer each shape, and their references fold constants.
class Writer {
 public:
  /// `taken` are the model's own names.
  Writer(Origin origin, std::set<std::string> taken);

  /// New values are named after this, until they are given the model's names.
  void name_after(std::string stem) { m_stem = std::move(stem); }

  Term add(Value value);
  Term constant(TensorType type, Constant constant);
  Term constant(const StoredTensor& tensor, ElementType type);
  Term filled(TensorType type, double value);
  Term listed(TensorType type, std::vector<double> values);
  /// An int64 constant, which is exact at any size.
  Term integers(Shape shape, const std::vector<Count>& values);

  /// A constant, if all its inputs are.
  Term op(std::string_view kind, const Terms& inputs, const Literal::Entries& keys = {});
  Term op_on_tiles(std::string_view kind, const Terms& inputs, const Literal::Entries& keys = {});

  /// The k largest values along an axis, and then their indices.
  Terms top_k(Term term, Count k, Count axis);

  /// The values of a term that steers a shape or a branch. They may rest on inputs that have files,
  /// which then keep those values. Throws an InputError if they rest on any other input.
  const Array& fix(Term term);

  Term reshape(Term term, const Shape& shape);
  Term cast(Term term, ElementType type);

  /// Constants are folded as floats. This rounds a node's result to the type that the model gives
  /// it.
  static void round_as_model(Term term);

  /// The values that the outputs need, each after those that it reads.
  Terms needed_by(const Terms& outputs);
  /// Only what the outputs need. `source` is the entries by which a constant finds its model.
  Setting document(const Terms& outputs, const Literal::Entries& source);
  Constants constants() const;
  /// The names of the small constants that hold values past the range of the type they run in.
  std::vector<std::string> clipped() const;

 private:
  std::shared_ptr<const compiler::Operation> read(std::string_view kind, const Terms& inputs,
                                                  Literal::Entries keys, bool is_widened);
  /// The constant that is one of the results of an op on constants.
  Term fold(std::string_view kind, const Terms& inputs, const Literal::Entries& keys,
            std::size_t result);
  /// The result of an op that has an empty input. Null unless it is empty too.
  Term empty_result(std::string_view kind, const Terms& inputs, const Literal::Entries& keys);
  /// Those of the term's inputs must be fixed already.
  Array values_to_fix(const Value& term);

  Origin m_origin;
  std::set<std::string> m_taken;
  std::map<std::string, Count> m_repeats;
  std::string m_stem;
  std::deque<Value> m_values;
};

}  // namespace tilesim::input::onnx
