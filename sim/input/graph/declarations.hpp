#pragma once

#include <map>
#include <variant>

#include "models/compiler/ir/source.hpp"
#include "models/compiler/passes/settings.hpp"
#include "sim/input/ops/sparse_weights.hpp"

namespace tilesim::input {

/// The name prefix and the placement that one repeat of a called file gives its ops.
struct Scope {
  std::string prefix;  ///< "encoder/3/". Empty in the user's own file.
  std::string family;  ///< The same for all the repeats: "encoder/*/".
  /// The enclosing calls' placement, which is the default for their ops.
  compiler::Placement placement{};
  /// The prefix of the innermost call that repeats, or failing that of the outermost call.
  std::string call_repeat{};
};

/// A setting, with the scope in which the names in it are looked up.
struct Scoped {
  Field field;
  Scope scope;
};

/// A name that stands for another: a called file's mapped tensor, or a call's result.
struct Alias {
  Scoped target;
  Origin origin;
  /// The shape and type that the called file declares for a mapped tensor.
  std::optional<Shape> shape{};
  std::optional<ElementType> type{};
};

struct DeclaredOutput {
  Field name;
  compiler::Location location = compiler::Location::Chip;
};

/// An entry of `updates`. Its key names the state tensor, and its value the result that replaces it
/// for the next step.
struct DeclaredUpdate {
  Scoped state;
  Scoped value;
};

/// Reads an op's `chip`, `execution_phase` and `stage`. Any that it lacks come from `outer`.
compiler::Placement read_placement(const Field& op, compiler::Placement outer);

/// A workload as it was written, with its calls expanded. Ops refer to their inputs by name, and
/// come in any order.
struct Declarations {
  std::vector<compiler::Source> sources;
  std::vector<Scoped> ops;
  std::vector<std::pair<std::string, Alias>> aliases;
  std::vector<DeclaredOutput> outputs;
  MatrixReader read_matrix;
  compiler::RunSettings run{};
  std::vector<DeclaredUpdate> updates{};
  /// The values of a tensor's file, with any axes for steps and replicas.
  std::function<Array(const compiler::FileData&, TensorType)> read_file{};
  std::optional<Field> loss{};  ///< The name of the result that training minimises.
};

}  // namespace tilesim::input
