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
  SharedLayout layout{};     ///< Null if the plan does not read the input.
  bool overwritten = false;  ///< The op changes the input, so one that is still needed is copied.
  bool priced = false;       ///< Rearranging the input into `layout` counts towards the estimate.
  bool padded = false;       ///< The op reads whole buffers, so their padding must be cleared.
  /// The layout in which to store an unplaced input, when `layout` duplicates elements.
  std::function<SharedLayout()> storage_layout{};
  std::string_view phase = "rearrange";  ///< The phase that the copy into `layout` is charged to.
  /// A second layout that the plan accepts, in which each tile already has all that it reads. An
  /// input that needs rearranging anyway may be sent straight into it, which saves the plan's own
  /// exchange.
  std::function<SharedLayout()> gathered_layout{};
  /// If set, the plan copies the input itself, and so accepts any layout in which this axis is
  /// fastest.
  std::optional<std::size_t> sufficient_axis{};
  /// The plan casts the input itself, and so takes it in its stored type.
  bool is_cast_by_plan = false;
};

/// The layouts that a plan chooses for one of its ops, and the facts that it reports about that op.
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
  std::vector<Tensor> inputs;  ///< The inputs, in the layouts that the plan requires.
  std::vector<Tensor> results{};
};

/// For each activity, the advice that the report gives if it takes longer than estimated.
using Remedies = std::array<std::string, activity_count>;

/// The full plan of one op, or of a merged set of ops. It can be reported without being lowered.
class OpPlan {
 public:
  virtual ~OpPlan() = default;

  /// Adds the plan's statements to the program, and fills in each op's results.
  virtual void lower(std::span<OpTensors> tensors, Builder& builder) const = 0;

  std::vector<OpLayouts> members;  ///< One for each op.
  /// For an op that spans chips, the extra plan that each chip runs. These plans have no tensors.
  std::map<Count, std::shared_ptr<const OpPlan>> by_chip;
  Estimate estimate;
  /// The model of the estimate. It also prices the rearranging of the inputs.
  CostModel cost_model = CostModel::Vendor;
  Count compute_sets = 0;
  bool has_pinned_partition = false;  ///< The user's `partition` rules out smaller plans.
  /// The bytes of temporaries that a `temp_limit` would bound. Empty if the planner ignores such
  /// limits.
  std::optional<Bytes> shrinkable_bytes;
  Remedies remedies;
  /// Notes for the report, on where the plan departs from what the vendor would do.
  std::vector<std::string> notes;
};

}  // namespace tilesim::compiler
