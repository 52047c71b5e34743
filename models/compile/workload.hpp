#pragma once

#include <memory>
#include <variant>

#include "models/graph/graph.hpp"
#include "models/ops/operation.hpp"

namespace tilesim {

struct RandomData {};

/// A file that whoever runs the workload can read.
struct FileData {
  std::string path;
  Origin origin;
};

using TensorData = std::variant<RandomData, double, FileData>;

/// A tensor that is on the chip before cycle 0.
struct Source {
  std::string name;
  Origin origin;
  TensorType type{};
  TensorData data{};
  SharedLayout layout{};  ///< Null if its first reader may choose.
  bool weight = false;    ///< It stays in memory to the end.
};

/// A workload as it was written: ops refer to their inputs by name, in any order.
struct Declarations {
  std::vector<Source> sources;
  std::vector<Field> ops;
  std::optional<std::vector<Field>> outputs;  ///< By default, every result that no op reads.
  Count seed = 0;
};

/// A workload whose names are resolved, whose ops are in order, and whose shapes agree.
struct Workload {
  Graph graph;  ///< Its first values are the sources.
  std::vector<Source> sources;
  std::vector<const OpKind*> kinds;                    ///< Per op.
  std::vector<std::unique_ptr<Operation>> operations;  ///< Per op.
  std::vector<Unit> order;
  Count seed = 0;
};

Workload resolve(Declarations declarations, const Machine& machine);

/// The plain reference for each output, given the values of each source.
std::vector<Reference> evaluate(const Workload& workload, std::vector<Array> sources);

}  // namespace tilesim
