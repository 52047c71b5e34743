#pragma once

#include <cstdint>
#include <optional>
#include <span>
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
  bool is_lasting = false;  ///< It stays in memory, as it is, whatever the order of the ops.
};

struct Op {
  std::string name;
  std::string family;  ///< The name that it shares with its twins in a call's other repeats.
  Origin origin;
  std::string part{};   ///< Of an op whose parts are scheduled apart. They have one name.
  std::string group{};  ///< Ops with one group name run as one merged set.
  std::vector<ValueId> inputs{};
  std::vector<ValueId> results{};
  bool is_view = false;  ///< Its result lies in its inputs' memory.

  std::vector<OpId> after{};      ///< Ops that must run before it, beside those that it reads.
  std::optional<OpId> tied_to{};  ///< One of those, which it should follow closely.
  Count priority = 0;

  std::string full_name() const { return part.empty() ? name : name + "." + part; }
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

/// By op: its position among the units.
std::vector<Count> unit_of_each_op(const Graph& graph, std::span<const Unit> units);

}  // namespace tilesim
