#pragma once

#include <fmt/core.h>

#include "models/core/errors.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {

/// Throws the InputError for a `plan_rank` beyond the number of plans that a search found.
[[noreturn]] inline void refuse_plan_rank(Count rank, Count found) {
  throw InputError(
      fmt::format("plan_rank is {}, but the planner has only {}", rank, counted(found, "plan")),
      fmt::format("use 0 to {}", found - 1));
}

}  // namespace tilesim::compiler
