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
  std::vector<Program> programs;  ///< By chip of a replica.
  std::vector<OnChip> residents;  ///< What is there before cycle 0.
  std::vector<OnChip> outputs;    ///< What stays there.

  Deployment deployment(Count replicas) const { return {programs, replicas, streams}; }
};

struct CompileOptions {
  LayoutOptions layout{};
  /// For a run that computes no values. Each new piece of the programs is shown to this, on any
  /// thread, and its vertices and messages are then freed. No residents or outputs are listed.
  std::function<void(const Program&)> before_release{};
};

/// Plans a workload without lowering it.
std::vector<PlannedTask> plan_tasks(const Workload& workload, const Machine& machine);

/// Plans a workload, and lowers the plans to a program for each chip.
Compiled compile(const Workload& workload, const Machine& machine,
                 const CompileOptions& options = {});

}  // namespace tilesim::compiler
