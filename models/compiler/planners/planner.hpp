#pragma once

#include <map>

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/planners/op_plan.hpp"

namespace tilesim::compiler {

/// An op that is to be planned, and the current layouts of its inputs.
struct PlanRequest {
  const Operation* operation = nullptr;
  std::vector<SharedLayout> inputs;  ///< Null where the planner may choose.
  /// For each input, whether this op is its last reader and so may overwrite it.
  std::vector<bool> is_last_use;
  /// The value of each input. It matters only in a merged set, whose ops may share inputs.
  std::vector<ValueId> values{};
  /// The op with its casts, if `operation` is what runs between them.
  const Operation* with_casts = nullptr;

  /// An input's type before any cast.
  ElementType stored_type(std::size_t input) const {
    return (with_casts != nullptr ? with_casts : operation)->input_types()[input].element;
  }
};

/// One op, or the ops of a merged set.
using PlanRequests = std::span<const PlanRequest>;

/// The run's options that planners obey.
struct PlannerOptions {
  bool outline = true;  ///< Repeated rounds share their code on the tiles.
  Count chips_per_replica = 1;
};

/// What a planner needs to know of the ops around a product or a convolution. A plan that is
/// quickest alone may leave its result on few tiles or transposed, which slows those ops down.
struct Neighbours {
  /// For each input, whether another op computes it. If so, every plan must rearrange it.
  std::vector<bool> is_computed{};
  /// The number of passes that pointwise ops and norms make over the result, before the next
  /// product.
  Count passes = 0;
  bool is_read = false;
  bool feeds_softmax = false;
  Count ops = 0;  ///< The number of ops that share the plan, each with its own weights.
  /// For each axis of the result, the percentage that its readers must transpose if that axis is
  /// the fastest.
  std::vector<Count> percent_transposed{};
  /// For each input that is a trained weight, the percentage that the gradient passes move into or
  /// out of this plan's layout, for each run of the op.
  std::vector<Count> percent_moved{};
};

/// The machine, tiles and limits that a plan is made for.
struct PlanTarget {
  const Machine& machine;
  TileSet tiles;
  PlannerOptions options{};
  /// A bound on temporaries that the rest of the workload imposes, in addition to the op's own.
  std::optional<Bytes> temp_limit{};
  Neighbours neighbours{};
};

/// The bound on each operation's temporaries, for those that need one so that the workload fits.
using TempLimits = std::map<SharedOperation, Bytes>;

/// One way to run an op. It refers to the operation and the machine, which must outlive it.
struct PlanCandidate {
  /// The cycles and temporary bytes. Casts are not included until the full plan is made.
  Estimate estimate;
  /// Makes the full plan with its layouts, which may be large and slow to make.
  std::function<std::shared_ptr<OpPlan>()> make_plan;
};

/// A planner's candidates, best first. There is always at least one.
using PlanCandidates = std::vector<PlanCandidate>;

/// An op's options, with its bound on memory lowered to the target's limit.
SearchOptions within_limit(SearchOptions options, const PlanTarget& target);

/// The number of candidates that a search should keep: a few, or enough to reach the op's
/// `plan_rank`.
Count candidates_to_keep(const Operation& operation);

/// The candidates of a planner that has only one plan.
PlanCandidates sole_candidate(std::shared_ptr<OpPlan> plan);

/// The candidate that the op's `plan_rank` names. Throws an InputError if there are too few.
const PlanCandidate& requested_candidate(const PlanCandidates& candidates,
                                         const Operation& operation);

/// A planner is a pure function. It throws an InputError if the op's attributes allow no plan.
using Planner = PlanCandidates(PlanRequests requests, const PlanTarget& target);

// The planners. Each is defined in the folder of its family of ops.
Planner plan_collective;
Planner plan_cross_entropy;
Planner plan_cross_entropy_gradient;
Planner plan_dropout;
Planner plan_gather;
Planner plan_lookup;
Planner plan_matmul;
Planner plan_norm;
Planner plan_norm_gradient;
Planner plan_pointwise;
Planner plan_raw_exchange;
Planner plan_reduce;
Planner plan_scatter;
Planner plan_softmax;
Planner plan_softmax_gradient;
Planner plan_sparse_pass;
Planner plan_static_sparse;
Planner plan_top_k;
Planner plan_view;
Planner plan_window;
Planner plan_window_gradient;

/// Plans ops of which some have casts. `inner` is the planner of what runs between the casts.
PlanCandidates plan_with_casts(Planner& inner, PlanRequests requests, const PlanTarget& target);

}  // namespace tilesim::compiler
