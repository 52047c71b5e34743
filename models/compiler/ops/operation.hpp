#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/ops/reference.hpp"
#include "models/compiler/planners/estimate.hpp"
#include "models/core/memo.hpp"
#include "models/settings/quantity.hpp"
#include "models/tensor/sparse_matrix.hpp"

namespace tilesim {

/// A weight that an op brings with it. The default is one that this op does without.
struct OwnTensor {
  TensorType type{{0}};
  std::function<Array()> values{};
};

/// How an op runs on slices of a batch.
struct Slicing {
  std::vector<std::optional<Count>> input_axes;  ///< None for an input that each slice needs whole.
  std::optional<Count> result_axis{};            ///< None if each slice gives a partial result.
  std::string_view combiner = "add";             ///< The reduction that joins partial results.
};

/// An op whose keys have been read and whose shapes agree.
class Operation {
 public:
  virtual ~Operation() = default;

  virtual std::vector<TensorType> result_types() const = 0;

  /// Useful floating-point operations.
  virtual Count flops() const = 0;

  /// The plain reference, which knows nothing of tiles. Its tolerance is for this op's rounding.
  virtual Reference evaluate(Arrays inputs) const = 0;

  /// A collective's reference. It is given its input on every replica.
  virtual Reference evaluate_on(Count /*replica*/, Arrays inputs) const { return evaluate(inputs); }

  /// How it runs if one input is cut along an axis. None if it needs that input whole.
  virtual std::optional<Slicing> slicing(std::size_t /*input*/, Count /*axis*/) const { return {}; }

  /// Whether it is certain to read every element of an input. A strided window, for one, is not.
  virtual bool reads_whole(std::size_t /*input*/) const { return false; }

  /// The axis of its result that is a batch, although no input has one.
  virtual std::optional<Count> new_batch_axis() const { return {}; }

  /// How many values of an input add into each output, if its shape alone does not tell.
  virtual std::optional<Count> fan_in(std::size_t /*input*/) const { return {}; }

  /// Those that its kind names. They follow its inputs.
  virtual std::span<const OwnTensor> own_tensors() const { return {}; }
  /// A packed result has a shape of its own on the tiles, so it can only be an output.
  virtual bool has_packed_result() const { return false; }
  /// A result as the user sees it.
  virtual Array unpacked(const Array& result) const { return result; }

  /// Whether the tiles work out its integer result in floats. That is exact only for small values,
  /// and `evaluate` refuses the others.
  virtual bool has_integers_in_floats() const { return false; }
};

/// One op of a unit that is to be planned.
struct Member {
  const Operation* operation = nullptr;
  std::vector<SharedLayout> inputs;  ///< Null where the planner may choose.
  std::vector<bool> expendable;      ///< By input: whether nothing needs it afterwards.
};

struct WantedInput {
  SharedLayout layout{};  ///< Null if the plan does not read it.
  bool overwritten = false;
  bool priced = false;  ///< The estimate allows for rearranging it.
  bool padded = false;  ///< The op reads its whole buffers.
  /// For a tensor that has no place yet, if `layout` is no place to stay: it repeats elements.
  std::function<SharedLayout()> at_rest{};
  std::string_view phase = "rearrange";  ///< Of the copy into `layout`.
};

/// A plan's terms for one of its ops.
struct MemberPlan {
  std::vector<WantedInput> inputs;
  std::vector<SharedLayout> results;
  PlanFacts facts;
  Count weight = 1;  ///< Cycles that ops share are divided in proportion to this.
  std::optional<std::size_t>
      in_place_of{};  ///< The input whose memory the first result takes over.
};

/// One op's tensors, when its plan is lowered.
struct MemberTensors {
  std::string name;
  std::vector<Tensor> inputs;  ///< In the layouts that the plan wants.
  std::vector<Tensor> results{};
};

/// By activity: what would shrink a gap that has this cause, if the planner knows.
using Remedies = std::array<std::string, activity_count>;

/// How a unit will run. It can be reported without being lowered.
class UnitPlan {
 public:
  virtual ~UnitPlan() = default;

  /// Adds the steps, and fills in each member's results.
  virtual void lower(std::span<MemberTensors> tensors, Builder& builder) const = 0;

  std::vector<MemberPlan> members;
  Estimate estimate;
  Count compute_sets = 0;
  bool has_pinned_partition = false;  ///< The user's `partition` keeps it from smaller plans.
  Remedies remedies;
  std::vector<std::string> notes;  ///< Where it departs from what the vendor would do.
};

struct OpInput {
  TensorType type;
  Count id = 0;  ///< Equal for two inputs that are one tensor.
  bool is_replica_equal = false;
};

/// Reads the file that a sparse layer's `weights` name.
using MatrixReader = std::function<SparseMatrix(const Field&)>;

/// What reading an op may depend on, beside its keys.
struct OpContext {
  std::vector<OpInput> inputs;
  const Machine& machine;
  Count seed = 0;
  std::string part;
  std::string keys;  ///< A text that is equal for two ops whose keys are.
  Memo& memo;        ///< Shared by all the ops of a workload.
  const MatrixReader& read_matrix;
  Count replicas = 1;
  std::optional<Shape> sliced_result{};  ///< When it is read again for a slice, that one's shape.
};

/// A part of an op that is scheduled on its own. Its result is NAME.PART, or NAME if it has no
/// name.
struct OpPart {
  std::string name;
  std::vector<Count> inputs;  ///< Among those that are listed.
};

/// What a collective leaves on the replicas.
enum class AcrossReplicas : std::uint8_t { No, Equalises, Scatters };

/// How an op treats inputs that differ in type, or whose type the tiles have no arithmetic for.
enum class TypeRule : std::uint8_t {
  AsGiven,     ///< It only moves or casts its elements.
  Joining,     ///< It only moves them, but all must have one type.
  Picking,     ///< It compares or picks, in any type.
  Arithmetic,  ///< It has kernels for floats and for integers.
  Floating,    ///< It has kernels for floats alone, and integers give a float.
  Product,     ///< It has kernels for floats of one type alone, and integers give an integer.
  Reduction,   ///< As Arithmetic, but its keys may choose the result's type.
};

/// One row of the table of ops.
struct OpKind {
  std::string_view name;
  Words keys;           ///< Beside those that any op has.
  Words tensor_keys{};  ///< Those that may name a tensor, which then follows the inputs.
  Bounds input_count;
  Count result_count = 1;
  bool is_view = false;          ///< Its result lies in its inputs' memory.
  bool chooses_layouts = false;  ///< Its plan does not depend on how its inputs lie.
  AcrossReplicas across_replicas = AcrossReplicas::No;
  TypeRule type_rule = TypeRule::AsGiven;
  Words own_tensors{};
  std::vector<OpPart> (*parts)(const Field& op) = nullptr;  ///< Null if it is all one.
  std::function<std::unique_ptr<Operation>(const Field& op, const OpContext& context)> read{};
  std::function<std::unique_ptr<UnitPlan>(std::span<const Member>, const Machine&, TileSet)> plan{};
};

/// For `OpKind::plan`, where a plan's constructor does the planning.
template <class Plan>
std::unique_ptr<UnitPlan> make_plan(std::span<const Member> members, const Machine& machine,
                                    TileSet tiles) {
  return std::make_unique<Plan>(members, machine, tiles);
}

}  // namespace tilesim
