#pragma once

#include "models/compiler/workload.hpp"
#include "models/program/streams/deployment.hpp"

namespace tilesim {

/// What the planner made of one op of the schedule. Its estimate and bytes are over all the steps.
struct PlannedTask {
  Count compute_sets = 0;
  Estimate estimate{};
  PlanFacts facts{};
  bool has_pinned_partition = false;
  Remedies remedies{};
  std::vector<std::string> notes{};
  Bytes bytes{};  ///< That it loads, stores or copies.

  /// The steps of a unit belong to one owner. Each of its ops takes a share of their cycles.
  OwnerId owner{};
  Interval share{0, 1};
  Count whole = 1;

  Breakdown share_of(const Breakdown& cycles) const {
    return cycles.share(share.begin, share.end, whole);
  }
};

/// A part of one of the workload's tensors or outputs, on a chip.
struct OnChip {
  Portion portion;
  Count chip = 0;
  Tensor tensor;
};

struct Compiled {
  std::vector<PlannedTask> tasks;  ///< By op of the schedule.
  std::vector<Program> programs;   ///< By chip of a replica. None if it was only planned.
  std::vector<OnChip> residents;   ///< What is there before cycle 0.
  std::vector<OnChip> outputs;     ///< What stays there.

  std::vector<HostStream> streams;
  std::vector<Descriptor> streamed;  ///< By stream: what it carries.
  std::vector<Descriptor> slots;     ///< By slot of remote memory: what it holds.

  Deployment deployment(Count replicas) const { return {programs, replicas, streams}; }
};

/// Plans each op in turn, without lowering any.
std::vector<PlannedTask> plan_tasks(const Workload& workload, const Machine& machine);

/// Is told how many of the ops are done, and of how many.
using OnProgress = std::function<void(Count, Count)>;

/// Plans each op in turn, and lowers it.
Compiled compile(const Workload& workload, const Machine& machine,
                 const OnProgress& on_progress = {});

}  // namespace tilesim
