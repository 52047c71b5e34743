#pragma once

#include "models/compiler/planners/estimate.hpp"
#include "models/compiler/planners/reduction/plan.hpp"

namespace tilesim::compiler::reduction {

/// The facts that the report gives for one reduction of a merged set.
PlanFacts facts_of(const Contract& contract, const Outcome& outcome);

/// The facts that it gives for every reduction in the set.
PlanFacts shared_facts_of(const Plan& plan, CostModel model);

}  // namespace tilesim::compiler::reduction
