#pragma once

#include <functional>

#include "models/compiler/ir/module.hpp"
#include "models/compiler/layout/planned_module.hpp"
#include "models/compiler/workload.hpp"

namespace tilesim::compiler {

/// Is told how many of the ops are done, and of how many.
using OnProgress = std::function<void(Count, Count)>;

struct LayoutOptions {
  OnProgress on_progress{};
  TempLimits temp_limits{};
};

/// Chooses a plan for every op and a layout for every value.
///
/// Plans and layouts are large. So wherever the module falls into parts that share no tensor, as a
/// list of layers does, each part is handed to `take` and freed before the next is planned. A
/// connected network is one part.
PlanSummary lay_out_module(const Module& module, const Workload& workload, const Machine& machine,
                           const std::function<void(const PlannedModule&)>& take,
                           const LayoutOptions& options = {});

}  // namespace tilesim::compiler
