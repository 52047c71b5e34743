#pragma once

#include <deque>
#include <map>
#include <set>

#include "models/compiler/ir/operation.hpp"
#include "sim/input/onnx/model.hpp"
#include "sim/input/settings/literal.hpp"

namespace tilesim::input::onnx {

struct Constant {
  std::function<Array()> values;  ///< Computes its values, in their `widened` type.
  bool has_inline_values = true;
  std::optional<double> fill{};  ///< The value of every element, if they are known to be equal.
  bool is_learnt = false;        ///< Whether it is a parameter, or is folded from one.
};

/// Values of `kind` that are not ops of the workload.
inline constexpr std::string_view top_k_indices = "indices";   ///< The second result of a `top_k`.
inline constexpr std::string_view sequence_kind = "sequence";  ///< A list of its inputs.

/// A tensor of the workload, or an op's result.
struct Value {
  std::string name;
  TensorType type;
  std::optional<Constant> constant{};
  std::string kind{};  ///< The op that gives it. Empty for a tensor.
  std::vector<Value*> inputs{};
  Literal::Entries keys{};
  bool is_named = false;  ///< Whether it has one of the model's names, rather than a generated one.
  Value* weights = nullptr;  ///< The constant that a sparse layer's pattern comes from.
  /// Its type in the model, which `dtype` does not change. None for a constant that a rule adds.
  std::optional<ElementType> model_type{};
  compiler::SharedOperation operation{};  ///< What `kind` and `keys` mean. Null for a sparse layer.
  /// For an input of the model that has a data file: reads its values, in their `widened` type.
  std::function<Array()> given{};
  /// Its values, once a shape or a branch has needed them.
  std::shared_ptr<const Array> known_values{};
  /// The initial values of a parameter that is being trained. They are not in `constant`, so
  /// nothing folds them.
  std::optional<Constant> initial{};
  bool has_one_layer = false;  ///< As in `Parameter`.

  /// The values that the model stores for it, if any.
  const std::optional<Constant>& stored() const { return constant ? constant : initial; }
  const Shape& shape() const { return type.shape; }
  Count rank() const { return std::ssize(type.shape); }
};

using Term = Value*;
using Terms = std::vector<Term>;
using Constants = std::map<std::string, std::function<Array()>>;

/// Builds the workload for an ONNX model. Shapes are inferred by the ops' own readers, and
/// constants are folded by the ops' references.
class Writer {
 public:
  /// `taken` are the model's own names, which generated names must avoid.
  Writer(Origin origin, std::set<std::string> taken);

  /// Sets the stem of the generated names of the values that follow.
  void name_after(std::string stem) { m_stem = std::move(stem); }

  Term add(Value value);
  Term constant(TensorType type, Constant constant);
  Term constant(const StoredTensor& tensor, ElementType type);
  Term filled(TensorType type, double value);
  Term listed(TensorType type, std::vector<double> values);
  /// An int64 constant, which is exact at any size.
  Term integers(Shape shape, const std::vector<Count>& values);

  /// Adds an op. If all its inputs are constants, it is folded into a constant.
  Term op(std::string_view kind, const Terms& inputs, const Literal::Entries& keys = {});
  Term op_on_tiles(std::string_view kind, const Terms& inputs, const Literal::Entries& keys = {});

  /// The k largest values along an axis, and then their indices.
  Terms top_k(Term term, Count k, Count axis);

  /// Computes the values of a term that decides a shape or a branch. They may depend on inputs that
  /// have data files, which are then fixed to those values. Throws an InputError if they depend on
  /// any other input.
  const Array& static_values(Term term);

  Term reshape(Term term, const Shape& shape);
  Term cast(Term term, ElementType type);

  /// Constants are folded as floats. This rounds a node's result to the type that the model gives
  /// it.
  static void round_as_model(Term term);

  /// The values that the outputs need, each after those that it reads.
  Terms needed_by(const Terms& outputs);
  /// The workload, with only what the outputs need. `source` holds the keys by which a constant's
  /// `data` refers to the model.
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
  /// The result of a pointwise op on one element of each uniform input. Empty if that is NaN.
  std::optional<double> fold_one_element(std::string_view kind, const Terms& inputs,
                                         const Literal::Entries& keys);
  /// The result of an op that has an empty input. Null unless it is empty too.
  Term empty_result(std::string_view kind, const Terms& inputs, const Literal::Entries& keys);
  /// Computes one term's values, from those of its inputs, which must be known already.
  Array static_values_of(const Value& term);

  Origin m_origin;
  std::set<std::string> m_taken;
  std::map<std::string, Count> m_repeats;
  std::string m_stem;
  std::deque<Value> m_values;
};

}  // namespace tilesim::input::onnx
