#pragma once

#include <map>
#include <variant>

#include "models/ops/operation.hpp"

namespace tilesim {

struct RandomData {};

/// A file that whoever runs the workload can read.
struct FileData {
  std::string path;
  Origin origin;
};

using GeneratedData = std::function<Array()>;
using TensorData = std::variant<RandomData, double, FileData, GeneratedData>;

/// A tensor that is on the chip before cycle 0.
struct Source {
  std::string name;
  Origin origin;
  TensorType type{};
  TensorData data{};
  SharedLayout layout{};  ///< Null if its first reader may choose.
  bool weight = false;    ///< It stays in memory to the end.
};

/// What goes before the names of one repeat of a called file.
struct Scope {
  std::string prefix;  ///< "encoder/3/". Empty in the user's own file.
  std::string family;  ///< The same for all the repeats: "encoder/*/".
};

/// Settings whose names are to be read in a scope.
struct Scoped {
  Field field;
  Scope scope;
};

/// A name that stands for another: a called file's mapped tensor, or a call's result.
struct Alias {
  Scoped target;
  Origin origin;
  /// What a mapped tensor is declared to be.
  std::optional<Shape> shape{};
  std::optional<ElementType> type{};
};

/// A workload as it was written, with its calls expanded. Ops refer to their inputs by name, and
/// come in any order.
struct Declarations {
  std::vector<Source> sources;
  std::vector<Scoped> ops;
  std::vector<std::pair<std::string, Alias>> aliases;
  std::vector<Field> outputs;
  MatrixReader read_matrix;
  Count seed = 0;
  Count steps = 1;
};

}  // namespace tilesim
