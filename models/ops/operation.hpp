#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/builder/builder.hpp"
#include "models/ops/reference.hpp"
#include "models/planning/estimate.hpp"
#include "models/settings/quantity.hpp"

namespace tilesim {

/// An op whose keys have been read and whose shapes agree.
class Operation {
 public:
  virtual ~Operation() = default;

  virtual std::vector<TensorType> result_types() const = 0;

  /// Useful floating-point operations.
  virtual Count flops() const = 0;

  /// The plain reference, which knows nothing of tiles. Its tolerance is for this op's rounding.
  virtual Reference evaluate(Arrays inputs) const = 0;
};

/// One op of a unit that is to be planned.
struct Member {
  const Operation* operation = nullptr;
  std::vector<SharedLayout> inputs;  ///< Null where the planner may choose.
  std::vector<bool> expendable;      ///< By input: whether nothing needs it afterwards.
};

struct WantedInput {
  SharedLayout layout;
  bool overwritten = false;
  bool priced = false;  ///< The estimate allows for rearranging it.
  bool padded = false;  ///< The op reads its whole buffers.
};

/// A plan's terms for one of its ops.
struct MemberPlan {
  std::vector<WantedInput> inputs;
  std::vector<SharedLayout> results;
  PlanFacts facts;
  Count weight = 1;  ///< Cycles that ops share are divided in proportion to this.
};

/// One op's tensors, when its plan is lowered.
struct MemberTensors {
  std::string name;
  std::vector<Tensor> inputs;  ///< In the layouts that the plan wants.
  std::vector<Tensor> results{};
};

/// For a run that does not fit: what an op could do about it, as words that follow its name.
using MemoryAdvice = std::function<std::string(const Machine&)>;

/// How a unit will run. It can be reported without being lowered.
class UnitPlan {
 public:
  virtual ~UnitPlan() = default;

  /// Adds the steps, and fills in each member's results.
  virtual void lower(std::span<MemberTensors> tensors, Builder& builder) const = 0;

  std::vector<MemberPlan> members;
  Estimate estimate;
  Count compute_sets = 0;
  MemoryAdvice advice;
};

struct OpInput {
  TensorType type;
  Count id = 0;  ///< Equal for two inputs that are one tensor.
};

/// What reading an op may depend on, beside its keys.
struct OpContext {
  std::vector<OpInput> inputs;
  const Machine& machine;
  Count seed = 0;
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
  std::unique_ptr<Operation> (*read)(const Field& op, const OpContext& context) = nullptr;
  std::unique_ptr<UnitPlan> (*plan)(std::span<const Member> members, const Machine& machine,
                                    TileSet tiles) = nullptr;
};

/// For `OpKind::plan`, where a plan's constructor does the planning.
template <class Plan>
std::unique_ptr<UnitPlan> make_plan(std::span<const Member> members, const Machine& machine,
                                    TileSet tiles) {
  return std::make_unique<Plan>(members, machine, tiles);
}

}  // namespace tilesim
