#pragma once

#include <memory>

#include "models/compiler/ir/source.hpp"
#include "models/compiler/passes/schedule.hpp"

namespace tilesim::compiler {

/// A workload whose names are resolved and whose shapes agree, and the schedule that runs it.
struct Workload {
  Graph graph;  ///< The graph as it was written. Its first values are the workload's tensors.
  std::vector<Source> sources;  ///< The workload's tensors, and then any that training has added.
  std::vector<std::string> output_names;  ///< The name of each of the graph's outputs.
  RunSettings run;
  Schedule schedule;
};

/// Runs the passes over a workload that has just been read, and so fills in its schedule.
void run_passes(Workload& workload, const Machine& machine);

/// Makes the schedule anew, after a change to the settings.
void reschedule(Workload& workload, const Machine& machine);

}  // namespace tilesim::compiler
