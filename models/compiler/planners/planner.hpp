#pragma once

#include <map>

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/planners/op_plan.hpp"

namespace tilesim::compiler {

/// An op that is to be planned, and how its inputs lie.
struct PlanRequest {
  const Operation* operation = nullptr;
  std::vector<SharedLayout> inputs;  ///< Null where the planner may choose.
  std::vector<bool> is_last_use;     ///< By input. If so, the op may overwrite it.
  /// Which value each input is. It matters only in a merged set, whose ops may share inputs.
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

/// What the ops around a product or a convolution add to the cost of its plans. A plan that is
/// quickest alone may leave its result on few tiles, or transposed.
struct Neighbours {
  std::vector<bool> is_computed{};  ///< By input. If so, it must be rearranged for any plan.
  /// The passes that pointwise ops and norms make over the result, before the next product.
  Count passes = 0;
  bool is_read = false;
  bool feeds_softmax = false;
  Count ops = 0;  ///< How many ops share the plan, each with its own weights.
  /// By axis of the result: the percentage that its readers must transpose if that axis lies
  /// fastest.
  std::vector<Count> percent_transposed{};
  /// By input: how much of a trained weight the gradient passes move out of this plan's layout or
  /// into it, as a percentage for each run of the op.
  std::vector<Count> percent_moved{};
};

/// What a plan is made for.
struct PlanTarget {
  const Machine& machine;
  TileSet tiles;
  PlannerOptions options{};
  /// A bound on temporaries that the rest of the workload sets, beside the op's own.
  std::optional<Bytes> temp_limit{};
  Neighbours neighbours{};
};

/// By operation: the bound on its temporaries, where the whole would not fit without one.
using TempLimits = std::map<SharedOperation, Bytes>;

/// One way to run an op. It refers to the operation and the machine, which must outlive it.
struct PlanCandidate {
  Estimate estimate;  ///< Cycles and temporary bytes. Only the full plan adds those of any casts.
  /// Gives the layouts and the full plan, which may be large and slow to make.
  std::function<std::shared_ptr<OpPlan>()> make_plan;
};

/// The best comes first. There is always one.
using PlanCandidates = std::vector<PlanCandidate>;

/// An op's options, with its bound on memory lowered to the target's limit.
SearchOptions within_limit(SearchOptions options, const PlanTarget& target);

/// How many candidates a search should keep: a few, or enough to reach the op's `plan_rank`.
Count candidates_to_keep(const Operation& operation);

/// For a planner that has nothing to choose between.
PlanCandidates sole_candidate(std::shared_ptr<OpPlan> plan);

/// The candidate that the op's `plan_rank` names. Throws an InputError if there are too few.
const PlanCandidate& requested_candidate(const PlanCandidates& candidates,
                                         const Operation& operation);

/// A pure function. It throws an InputError if the op's attributes leave no plan.
using Planner = PlanCandidates(PlanRequests requests, const PlanTarget& target);

// Each is defined in its family's folder.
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

/// Plans ops of which some have casts, given the planner of what runs between the casts.
PlanCandidates plan_with_casts(Planner& inner, PlanRequests requests, const PlanTarget& target);

}  // namespace tilesim::compiler
