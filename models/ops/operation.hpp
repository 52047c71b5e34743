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

  /// The plain reference, which knows nothing of tiles.
  virtual std::vector<Reference> evaluate(References inputs) const = 0;
};

/// One op of a unit that is to be planned.
struct Member {
  const Operation* operation = nullptr;
  std::vector<SharedLayout> inputs;  ///< Null where the planner may choose.
};

struct WantedInput {
  SharedLayout layout;
  bool overwritten = false;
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

/// How a unit will run. It can be reported without being lowered.
class UnitPlan {
 public:
  virtual ~UnitPlan() = default;

  /// Adds the steps, and fills in each member's results.
  virtual void lower(std::span<MemberTensors> tensors, Builder& builder) const = 0;

  std::vector<MemberPlan> members;
  Estimate estimate;
  Count compute_sets = 0;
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
  Words keys;           ///< Beside `name` and `op`.
  Words tensor_keys{};  ///< Those that may name a tensor, which then follows the inputs.
  Bounds input_count;
  Count result_count = 1;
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
