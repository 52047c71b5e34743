#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/compiler/ir/multi_transfer.hpp"
#include "models/compiler/ir/operation.hpp"
#include "models/core/errors.hpp"
#include "models/tensor/shape.hpp"

namespace tilesim::compiler {

enum class OpId : std::int32_t {};
enum class ValueId : std::int32_t {};

/// A tensor of the workload, or an op's result.
struct Value {
  std::string name;
  TensorType type{};
  std::optional<OpId> producer{};
  bool is_lasting = false;  ///< Its memory is reserved for the whole step, as a weight's is.

  // The passes fill in the fields below.
  /// The part of a workload tensor that it holds. Empty for an ordinary result.
  std::optional<Portion> portion{};
  Place place{};
  std::optional<Count> slice{};
  /// Set for a view that lies on few tiles or repeats elements. Its readers do not inherit its
  /// layout, but each choose their own.
  bool needs_relayout = false;
  /// It is carried between turns of the step loop: written in one, and read in the next.
  bool is_carried = false;
  bool is_replica_equal = false;
  /// The number of slots, if the value is a stash: a ring that holds it for several micro-batches.
  /// Otherwise 0.
  Count slots = 0;
};

enum class OpCategory : std::uint8_t {
  Compute,   ///< It has an operation, and so a planner.
  Transfer,  ///< Loads and stores, as its descriptors say.
  Copy,      ///< Brings its input to its result's place.
  Update,    ///< Overwrites its first input, a state tensor, with its second.
  Call,      ///< Runs one of the module's functions.
};

struct Op {
  std::string name;
  std::string family;  ///< The name without repeat numbers, such as "bert/*/up".
  Origin origin;
  /// A name such as "grad_input", if an op in the user's file is scheduled as several.
  std::string part{};
  std::string group{};  ///< Ops with one group name run as one merged set.
  std::vector<ValueId> inputs{};
  std::vector<ValueId> results{};
  bool is_view = false;  ///< Its results lie in its inputs' memory.

  /// Ops that must run before it, in addition to its inputs' producers.
  std::vector<OpId> after{};
  std::optional<OpId> tied_to{};  ///< One of the ops in `after`, which it should follow closely.
  Count priority = 0;
  Placement requested{};
  /// The name of the repeat of a `call` that the op belongs to, if any. Recomputation keeps only
  /// the inputs of each repeat.
  std::string call_repeat{};

  OpCategory category = OpCategory::Compute;
  SharedOperation operation{};  ///< What a compute op computes. Null for the other categories.
  MultiTransfer transfers{};
  Count callee = 0;
  std::optional<OpId> listed{};  ///< The op in the user's file that its cycles are charged to.
  /// A pass added this op to serve the listed one, for example to join its slices.
  bool is_auxiliary = false;

  // The passes fill in the fields below.
  ExecutionContext context{};
  std::optional<Count> slice{};
  /// A label that is equal for one op's clones in all slices, whatever their sizes.
  std::string signature{};
  /// For a matmul of the backward pass, the forward matmul's operand whose gradient it computes.
  std::size_t differentiated_operand = 0;
  Count lag = 0;  ///< The first turn of the step loop in which the op runs.

  std::string full_name() const { return part.empty() ? name : name + "." + part; }
  /// What an error about the op calls it.
  std::string subject() const { return (listed ? "ops." : "") + name; }
  /// Sets the lag of the op, and of its descriptors if it is a transfer.
  void set_lag(Count turns);

  bool has_side_effect() const {
    return results.empty() || category == OpCategory::Update || transfers.has_side_effect();
  }

  /// Whether one of its results is stored in a packed format.
  bool has_packed(ValueId result) const {
    return operation && operation->has_packed_result() && result == results.front();
  }

  // The next two functions say what an op does to its inputs' memory. They are all that the
  // scheduler, the verifier and the layout pass know of views, loads in place and updates.

  /// The inputs whose memory a result shares.
  std::vector<ValueId> aliased_inputs(std::size_t result) const;
  /// The inputs that the op overwrites, always in full. All their other readers must run first.
  std::vector<ValueId> modified_inputs() const;
};

/// The purpose of a workload tensor. Training adds the tensors of the last three kinds.
enum class SourceRole : std::uint8_t { Given, TrainedWeight, Accumulator, OptimiserState, Scalar };

/// How one of the workload's tensors is stored and used, as far as the passes need to know.
struct SourceTraits {
  Location location = Location::Chip;
  std::optional<Count> batch_axis{};
  bool is_weight = false;
  bool is_sharded = false;
  bool is_mapped = false;  ///< The user chose its tiles.
  Origin origin{};
  bool is_state = false;        ///< Each step updates it.
  bool is_per_request = false;  ///< State of which each request in a pipeline has its own copy.
  /// For a weight that differs between replicas: the groups within which it is equal.
  std::optional<ReplicaGroup> replica_group{};
  bool is_frozen = false;  ///< A weight that training leaves as it is.
  SourceRole role = SourceRole::Given;

  bool is_equal_on_replicas() const { return is_weight && !replica_group; }
};

struct Output {
  ValueId value{};
  Location location = Location::Chip;
  Portion portion{};
  Origin origin{};
  /// The state tensor that is overwritten with this value at the end of each step.
  std::optional<ValueId> state{};
};

struct Training;

/// Ops, and the values that flow between them.
struct Graph {
  std::vector<Value> values;
  std::vector<Op> ops;
  std::vector<SourceTraits> source_traits;  ///< One entry for each tensor of the workload.
  std::vector<Output> outputs;
  /// The loss and the trained weights. Null for inference.
  std::shared_ptr<const Training> training{};

  Value& operator[](ValueId id) { return values[index(id)]; }
  const Value& operator[](ValueId id) const { return values[index(id)]; }
  Op& operator[](OpId id) { return ops[index(id)]; }
  const Op& operator[](OpId id) const { return ops[index(id)]; }

  ValueId add(Value value);
  /// Adds an op, and makes it the producer of its results.
  OpId add(Op op);

  /// For each value, how often ops read it, plus one if it is an output.
  std::vector<Count> use_counts() const;
  /// For each value, the ops that read it. No op is listed twice.
  std::vector<std::vector<OpId>> readers() const;
  /// The ops that must run before `op`: its inputs' producers, and those in `op.after`.
  std::vector<OpId> awaited_by(const Op& op) const;
  std::vector<OpId> op_ids() const;
  /// The ops' operations, without repeats.
  std::vector<SharedOperation> distinct_operations() const;
  /// For each value, the first value that stands for the same memory. In training, each stage has
  /// its own value for a weight or an accumulator, because the stages run in different turns.
  std::vector<ValueId> first_aliases() const;
  TensorTypes types_of(std::span<const ValueId> ids) const;

  /// The traits of the workload tensor that a value holds. Null for any other value.
  const SourceTraits* traits_of(ValueId value) const;

  /// Whether a value holds a workload tensor that is not a weight.
  bool is_input_data(ValueId value) const;
  bool reads_input_data(const Op& op) const;

  /// The role of the workload's tensor that a value holds. `Given` for any other value.
  SourceRole role_of(ValueId value) const;
  /// A value, followed by all its views and their views. `readers` is the result of `readers()`.
  std::vector<ValueId> with_views(ValueId value,
                                  const std::vector<std::vector<OpId>>& readers) const;
};

/// Throws an InputError if the op reads a result that is stored in a packed format.
void require_unpacked_inputs(const Graph& graph, const Op& op);

/// The graph with only the ops in `kept`, renumbered in that order. Values keep their numbers.
Graph with_only(Graph graph, std::span<const OpId> kept);

/// Ops that are planned and run together: one alone, or a merged set.
using Unit = std::vector<OpId>;

/// For each op, the position of its unit in `units`.
std::vector<Count> unit_of_each_op(const Graph& graph, std::span<const Unit> units);

/// What an op does, as a schedule shows it.
enum class TaskKind : std::uint8_t {
  Compute,
  View,
  Collective,
  HostLoad,
  HostStore,
  RemoteLoad,
  RemoteStore,
  MultiTransfer,
  ToCompute,
  ToIo,
  ChipCopy,
  Update,
  Expansion,
  Stash,
  Restore,
};

inline constexpr auto task_kind_names = std::to_array<std::string_view>(
    {"compute", "view", "collective", "host_load", "host_store", "remote_load", "remote_store",
     "multi_exchange", "to_compute", "to_io", "chip_copy", "update", "expansion", "stash",
     "restore"});

TaskKind kind_of(const Graph& graph, const Op& op);

}  // namespace tilesim::compiler
