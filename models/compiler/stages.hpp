#pragma once

#include "models/compiler/planners/planner.hpp"
#include "models/compiler/workload.hpp"

namespace tilesim::compiler {

/// A workload's IR as text, as it stands after one stage of the compiler: `read`, a pass, `outline`
/// or `layout`. Throws an InputError that lists the stages, for a name that is none of this
/// workload's. `limits` are for the layout pass.
std::string ir_after(std::string_view stage, const Workload& workload, const Machine& machine,
                     const TempLimits& limits = {});

}  // namespace tilesim::compiler
