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
  bool is_lasting = false;  ///< It is live throughout the step, whatever the order of the ops.

  // The passes fill these in.
  std::optional<Portion> portion{};  ///< If it holds a part of one of the workload's tensors.
  Place place{};
  std::optional<Count> slice{};
  /// A view that lies on few tiles or repeats elements, so its readers spread it anew.
  bool is_thin = false;
  bool is_carried = false;  ///< It is read one turn of the step loop after it is written.
  bool is_replica_equal = false;
  /// Above 0, it is a stash: a ring in which a value waits for so many micro-batches at once.
  Count slots = 0;
};

enum class OpCategory : std::uint8_t {
  Compute,   ///< It has an operation, and so a planner.
  Transfer,  ///< Loads and stores, as its descriptors say.
  Copy,      ///< Brings its input to its result's place.
  Update,    ///< Overwrites its first input, which is state, with its second.
  Call,      ///< Runs one of the module's functions.
};

struct Op {
  std::string name;
  std::string family;  ///< Its name without repeat numbers, which all repeats of a call share.
  Origin origin;
  std::string part{};   ///< Such as "grad_input", if one listed op is scheduled as several.
  std::string group{};  ///< Ops with one group name run as one merged set.
  std::vector<ValueId> inputs{};
  std::vector<ValueId> results{};
  bool is_view = false;  ///< Its results lie in its inputs' memory.

  std::vector<OpId> after{};      ///< Ops that must run before it, beside its inputs' producers.
  std::optional<OpId> tied_to{};  ///< One of those, which it should follow closely.
  Count priority = 0;
  Placement requested{};
  /// The repeat of a call that it belongs to, if any. Recomputation keeps only the inputs of each.
  std::string call_repeat{};

  OpCategory category = OpCategory::Compute;
  SharedOperation operation{};  ///< What a compute op computes. Null for the other categories.
  MultiTransfer transfers{};
  Count callee = 0;
  std::optional<OpId> listed{};  ///< The op in the user's file that its cycles are charged to.
  bool is_auxiliary = false;     ///< A pass added it to serve that op, such as to join its slices.

  // The passes fill these in.
  ExecutionContext context{};
  std::optional<Count> slice{};
  std::string signature{};  ///< Equal for one op's clones in all slices, whatever their sizes.
  Count lag = 0;            ///< The turn of the step loop in which it first works.

  std::string full_name() const { return part.empty() ? name : name + "." + part; }
  bool has_side_effect() const {
    return results.empty() || category == OpCategory::Update || transfers.has_side_effect();
  }

  /// Whether one of its results is stored in a packed format.
  bool has_packed(ValueId result) const {
    return operation && operation->has_packed_result() && result == results.front();
  }

  // What an op does to its inputs' memory. The scheduler, the verifier and the layout pass know of
  // views, loads in place and updates only through these two.

  /// The inputs in whose memory a result lies.
  std::vector<ValueId> aliased_inputs(std::size_t result) const;
  /// The inputs that it overwrites, each wholly. All their other readers must come first.
  std::vector<ValueId> modified_inputs() const;
};

/// What one of the workload's tensors is for. Training adds those of the last three kinds.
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
  std::optional<ValueId> state{};  ///< The tensor that takes this value at the end of each step.
};

struct Training;

/// Ops, and the values that flow between them.
struct Graph {
  std::vector<Value> values;
  std::vector<Op> ops;
  std::vector<SourceTraits> source_traits;  ///< By tensor of the workload.
  std::vector<Output> outputs;
  std::shared_ptr<const Training> training{};  ///< What a training step trains, and with what.

  Value& operator[](ValueId id) { return values[index(id)]; }
  const Value& operator[](ValueId id) const { return values[index(id)]; }
  Op& operator[](OpId id) { return ops[index(id)]; }
  const Op& operator[](OpId id) const { return ops[index(id)]; }

  ValueId add(Value value);
  /// It becomes the producer of its results.
  OpId add(Op op);

  /// Per value: how often ops read it, and once more if it is an output.
  std::vector<Count> use_counts() const;
  /// Per value: the ops that read it, each once.
  std::vector<std::vector<OpId>> readers() const;
  /// The producers of an op's inputs, and the others that must run before it.
  std::vector<OpId> awaited_by(const Op& op) const;
  std::vector<OpId> op_ids() const;
  /// The operations that the ops hold, each once.
  std::vector<SharedOperation> distinct_operations() const;
  /// By value: the first that stands for the same memory. Each stage of a training step has a
  /// value of its own for a weight or an accumulator, since it works in other turns than the rest.
  std::vector<ValueId> first_aliases() const;
  /// The role of the workload's tensor that a value holds. `Given` for any other value.
  SourceRole role_of(ValueId value) const;
  /// A value, and all that lie in its memory without overwriting it. `readers` is as above.
  std::vector<ValueId> with_views(ValueId value,
                                  const std::vector<std::vector<OpId>>& readers) const;
};

/// Throws an InputError if the op reads a result that is stored in a packed format.
void require_unpacked_inputs(const Graph& graph, const Op& op);

/// Keeps these ops, in this order, and numbers them anew. Values keep their numbers.
Graph with_only(Graph graph, std::span<const OpId> kept);

/// Ops that are planned and run together: one alone, or a merged set.
using Unit = std::vector<OpId>;

/// By op: its position among the units.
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
