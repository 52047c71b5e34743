#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/planners/estimate.hpp"

namespace tilesim::compiler {

/// How a plan needs one of its inputs to be laid out.
struct InputRequirement {
  SharedLayout layout{};  ///< Null if the plan does not read the input.
  bool overwritten = false;
  bool priced = false;  ///< Rearranging the input into `layout` counts towards the estimate.
  bool padded = false;  ///< The op reads whole buffers, so their padding must be cleared.
  /// The layout in which to store an unplaced input, when `layout` duplicates elements.
  std::function<SharedLayout()> storage_layout{};
  std::string_view phase = "rearrange";  ///< The phase that the copy into `layout` is charged to.
  /// A second layout that the plan accepts, in which each tile has all that it reads. An input that
  /// lies otherwise may be sent straight into this, which saves the plan's own exchange.
  std::function<SharedLayout()> gathered_layout{};
  /// If set, the plan copies the input itself, and so takes any layout in which this axis is
  /// fastest.
  std::optional<std::size_t> sufficient_axis{};
  bool is_cast_by_plan = false;  ///< The plan takes the input in the type in which it is stored.
};

/// The layouts that a plan gives one of its ops, and what it reports of that op.
struct OpLayouts {
  std::vector<InputRequirement> inputs;
  std::vector<SharedLayout> results;
  PlanFacts facts;
  Count weight = 1;  ///< The cycles of a merged set are divided among its ops in this proportion.
  /// The input whose memory the first result takes over.
  std::optional<std::size_t> in_place_of{};
};

/// One op's tensors, when its plan is lowered.
struct OpTensors {
  std::string name;
  std::vector<Tensor> inputs;  ///< In the layouts that the plan requires.
  std::vector<Tensor> results{};
};

/// By activity: advice for the user, when that activity takes longer than was estimated.
using Remedies = std::array<std::string, activity_count>;

/// The full plan of one op, or of a merged set of ops. It can be reported without being lowered.
class OpPlan {
 public:
  virtual ~OpPlan() = default;

  /// Adds the steps to the program, and fills in each op's results.
  virtual void lower(std::span<OpTensors> tensors, Builder& builder) const = 0;

  std::vector<OpLayouts> members;  ///< By op.
  /// For an op that spans chips: what each of them runs, beside this plan. They have no tensors.
  std::map<Count, std::shared_ptr<const OpPlan>> by_chip;
  Estimate estimate;
  CostModel cost_model = CostModel::Vendor;  ///< It also prices the rearranging of its inputs.
  Count compute_sets = 0;
  bool has_pinned_partition = false;  ///< The user's `partition` rules out smaller plans.
  /// The temporaries that a `temp_limit` would bound, if its planner obeys one.
  std::optional<Bytes> shrinkable_bytes;
  Remedies remedies;
  std::vector<std::string> notes;  ///< Where it departs from what the vendor would do.
};

}  // namespace tilesim::compiler
