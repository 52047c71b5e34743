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

/// Receives what the layout pass makes.
struct ModuleReceiver {
  std::function<void(const PlannedModule&)> take;
  /// Is shown each instruction while its part is still being planned, for a head start.
  OnInstruction preview = [](const Instruction& /*instruction*/, const PlannedModule& /*part*/) {};
};

/// Chooses a plan for every op and a layout for every value.
///
/// Plans and layouts are large. So wherever the module falls into parts that share no tensor, as a
/// list of layers does, each part is handed to the receiver and freed before the next is planned. A
/// connected network is one part.
PlanSummary lay_out_module(const Module& module, const Workload& workload, const Machine& machine,
                           const ModuleReceiver& receiver, const LayoutOptions& options = {});

}  // namespace tilesim::compiler
