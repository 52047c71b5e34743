#pragma once

#include <map>
#include <variant>

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/ops/operation.hpp"
#include "models/compiler/passes/settings.hpp"

namespace tilesim {

struct RandomData {};

/// A file that whoever runs the workload can read.
struct FileData {
  std::string path;
  Origin origin;
  Shape leading{};  ///< Its axes for steps and replicas, if it has any.
};

/// Its array may have a wider type than the tensor.
using GeneratedData = std::function<Array()>;
using TensorData = std::variant<RandomData, double, FileData, GeneratedData>;

/// Lays out a tensor, or any part of it that is loaded alone.
using Mapping = std::function<Layout(const TensorType&)>;

/// One of the workload's tensors.
struct Source {
  std::string name;
  Supply supply;
  TensorType type{};  ///< For one step and replica.
  TensorData data{};
  Mapping mapping{};  ///< Null if its first reader may choose.
  std::optional<Count> prefetch_depth{};
  std::optional<Count> fan_in{};  ///< If an op that reads it says.
  bool is_clipped = false;        ///< Its model is known to store values past its type's range.
};

/// What goes before the names of one repeat of a called file.
struct Scope {
  std::string prefix;     ///< "encoder/3/". Empty in the user's own file.
  std::string family;     ///< The same for all the repeats: "encoder/*/".
  Placement placement{};  ///< Of the calls, for the ops that give none of their own.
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

struct DeclaredOutput {
  Field name;
  Location location = Location::Chip;
};

/// An op's `chip`, `execution_phase` and `stage`, or else the outer ones.
Placement read_placement(const Field& op, Placement outer);

/// A workload as it was written, with its calls expanded. Ops refer to their inputs by name, and
/// come in any order.
struct Declarations {
  std::vector<Source> sources;
  std::vector<Scoped> ops;
  std::vector<std::pair<std::string, Alias>> aliases;
  std::vector<DeclaredOutput> outputs;
  MatrixReader read_matrix;
  RunSettings run{};
};

}  // namespace tilesim
