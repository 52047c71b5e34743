#pragma once

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/passes/settings.hpp"
#include "models/program/timetable.hpp"

namespace tilesim::compiler {

/// The ops that automatic placement gave to one chip.
struct ChipShare {
  Interval items;             ///< Of the workload's `OpChain`.
  double fullness = 0;        ///< The part of the chip's memory that they were counted to take.
  bool is_divisible = false;  ///< Some of them could go to another chip.
};

/// What automatic placement chose.
struct Spread {
  std::vector<ChipShare> shares{};  ///< By chip. Empty if placement is manual.
  bool may_fit = false;             ///< Each chip has room for what was counted.
  std::string note{};               ///< For the report.
};

/// All that one replica does in one turn of the step loop.
struct Schedule {
  Graph graph;
  std::vector<Unit> order;
  Count chips = 1;
  Timetable timetable{};
  std::vector<std::string> notes{};
  Count stages = 1;  ///< The forward stages of its pipeline, which has as many requests in flight.
  Spread spread{};

  /// How often an op runs in the whole run.
  Count runs_of(const Op& op) const { return timetable.turns_of(op.lag).size(); }

  /// How many copies there are of one of the workload's tensors, for the requests in flight.
  Count copies_of(Count tensor) const {
    return graph.source_traits[tensor].is_per_request ? stages : 1;
  }
};

/// Is shown the graph after each pass, with the order of its ops once there is one.
using OnPass =
    std::function<void(std::string_view pass, const Graph&, std::span<const Unit> order)>;

/// Runs the passes over a workload's graph, and verifies it after each.
Schedule make_schedule(Graph graph, const RunSettings& run, const Machine& machine,
                       const OnPass& on_pass = {});

}  // namespace tilesim::compiler
