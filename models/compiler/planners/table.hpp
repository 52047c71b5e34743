#pragma once

#include "models/compiler/planners/planner.hpp"

namespace tilesim::compiler {

/// Finds the planner of the ops' operation, and returns its candidates.
PlanCandidates plan_candidates(PlanRequests requests, const PlanTarget& target);

/// Whether an op's planner chooses its inputs' layouts, so that its plans do not depend on the
/// current ones.
bool chooses_layouts(const Operation& operation);

/// Whether any plan of the operation would overwrite this input, if nothing reads it afterwards.
bool may_overwrite(const Operation& operation, std::size_t input);

}  // namespace tilesim::compiler
