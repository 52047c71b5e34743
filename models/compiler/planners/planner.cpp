#include "models/compiler/planners/planner.hpp"

#include "models/compiler/planners/plan_rank.hpp"

namespace tilesim::compiler {

SearchOptions within_limit(SearchOptions options, const PlanTarget& target) {
  if (target.temp_limit) {
    const double share = static_cast<double>(target.temp_limit->count()) /
                         static_cast<double>(target.machine.tile.memory.count());
    options.memory_proportion = std::min(options.memory_proportion, share);
    options.is_bound_firm = true;
  }
  return options;
}

Count candidates_to_keep(const Operation& operation) {
  constexpr Count usual_count = 3;
  return std::max(usual_count, operation.plan_rank() + 1);
}

PlanCandidates sole_candidate(std::shared_ptr<OpPlan> plan) {
  Estimate estimate = plan->estimate;
  return {{std::move(estimate), [kept = std::move(plan)] { return kept; }}};
}

const PlanCandidate& requested_candidate(const PlanCandidates& candidates,
                                         const Operation& operation) {
  if (operation.plan_rank() >= std::ssize(candidates)) {
    refuse_plan_rank(operation.plan_rank(), std::ssize(candidates));
  }
  return candidates[operation.plan_rank()];
}

}  // namespace tilesim::compiler
