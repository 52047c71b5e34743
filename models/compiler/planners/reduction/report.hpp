#pragma once

#include "models/compiler/planners/estimate.hpp"
#include "models/compiler/planners/reduction/plan.hpp"

namespace tilesim::compiler::reduction {

/// What the report says of one reduction of a merged set.
PlanFacts facts_of(const Contract& contract, const Outcome& outcome);

/// What it says of every reduction in the set.
PlanFacts shared_facts_of(const Plan& plan, CostModel model);

}  // namespace tilesim::compiler::reduction
