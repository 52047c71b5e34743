#pragma once

#include "models/compiler/planners/planner.hpp"

namespace tilesim::compiler {

/// Whether an operation is a concat whose first input is more than half of the result, as when a
/// step appends to a cache.
bool is_append(const SharedOperation& operation);

/// Plans a concat whose first input has no layout yet, such as a cache. That input is created
/// inside the buffers of `whole`, the result's layout, so that only the other inputs are copied.
std::shared_ptr<OpPlan> plan_append(const PlanRequest& concat, const SharedLayout& whole,
                                    const PlanTarget& target);

}  // namespace tilesim::compiler
