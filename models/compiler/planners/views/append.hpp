#pragma once

#include "models/compiler/planners/planner.hpp"

namespace tilesim::compiler {

/// Whether an operation is a concat that adds a little to its first input, as a step does to a
/// cache.
bool is_append(const SharedOperation& operation);

/// Plans a concat whose first input has no place yet, such as a cache. That input is created inside
/// the buffers of `whole`, the layout that the result is to have, and only the others are copied.
std::shared_ptr<OpPlan> plan_append(const PlanRequest& concat, const SharedLayout& whole,
                                    const PlanTarget& target);

}  // namespace tilesim::compiler
