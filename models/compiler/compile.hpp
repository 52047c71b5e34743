#pragma once

#include "models/compiler/layout/layout_pass.hpp"
#include "models/program/streams/deployment.hpp"

namespace tilesim::compiler {

/// A part of one of the workload's tensors or outputs, on a chip.
struct OnChip {
  Portion portion;
  Count chip = 0;
  SharedLayout layout;
  ElementType type{};
  VariableList variables;

  Tensor tensor() const { return {layout, type, variables.expanded()}; }
};

struct Compiled : PlanSummary {
  std::vector<Program> programs;  ///< One for each chip of a replica.
  std::vector<OnChip> residents;  ///< The tensors that are on the chips before cycle 0.
  std::vector<OnChip> outputs;    ///< The outputs that stay on the chips.

  Deployment deployment(Count replicas) const { return {programs, replicas, streams}; }
};

struct CompileOptions {
  LayoutOptions layout{};
  /// A callback for a run that computes no values. It is shown each new fragment, on any thread,
  /// before the fragment's vertices and messages are freed. If it is set, no residents or outputs
  /// are listed.
  std::function<void(const Program&)> before_release{};
};

/// Plans a workload without lowering it.
std::vector<PlannedTask> plan_tasks(const Workload& workload, const Machine& machine);

/// Plans a workload, and lowers the plans to a program for each chip.
Compiled compile(const Workload& workload, const Machine& machine,
                 const CompileOptions& options = {});

}  // namespace tilesim::compiler
