#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/core/errors.hpp"
#include "models/tensor/shape.hpp"

namespace tilesim {

enum class OpId : std::int32_t {};
enum class ValueId : std::int32_t {};

/// A tensor of the workload, or an op's result.
struct Value {
  std::string name;
  TensorType type{};
  std::optional<OpId> producer{};
};

struct Op {
  std::string name;
  Origin origin;
  std::string group{};  ///< Ops with one group name run as one merged set.
  std::vector<ValueId> inputs{};
  std::vector<ValueId> results{};
};

/// Which op reads what. What an op does is not its concern.
struct Graph {
  std::vector<Value> values;
  std::vector<Op> ops;
  std::vector<ValueId> outputs;

  const Value& operator[](ValueId id) const { return values[index(id)]; }
  const Op& operator[](OpId id) const { return ops[index(id)]; }

  /// Per value: how often ops read it, and once more if it is an output.
  std::vector<Count> use_counts() const;
};

/// Ops that are planned and run together: one alone, or a merged set.
using Unit = std::vector<OpId>;

}  // namespace tilesim
