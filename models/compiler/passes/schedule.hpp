#pragma once

#include "models/compiler/ir/graph.hpp"
#include "models/compiler/passes/settings.hpp"
#include "models/program/timetable.hpp"

namespace tilesim::compiler {

/// The ops that automatic placement gave to one chip.
struct ChipShare {
  Interval items;       ///< Positions in the workload's `OpChain`.
  double fullness = 0;  ///< The share of the chip's memory that the ops were estimated to need.
  /// There is an allowed cut among them, so some could go to another chip.
  bool is_divisible = false;
};

/// The result of automatic placement.
struct Spread {
  std::vector<ChipShare> shares{};  ///< One for each chip. Empty if placement is manual.
  bool may_fit = false;             ///< By the estimate, every chip has room for its share.
  std::string note{};               ///< A note for the report.
};

/// All that one replica does in one turn of the step loop.
struct Schedule {
  Graph graph;
  std::vector<Unit> order;
  Count chips = 1;
  Timetable timetable{};
  std::vector<std::string> notes{};
  /// The number of forward pipeline stages, which is also the number of requests in flight.
  Count stages = 1;
  Spread spread{};

  /// The number of times that an op runs in the whole run.
  Count runs_of(const Op& op) const { return timetable.turns_of(op.lag).size(); }

  /// The number of copies of a workload tensor. Per-request state has one for each request in
  /// flight.
  Count copies_of(Count tensor) const {
    return graph.source_traits[tensor].is_per_request ? stages : 1;
  }
};

/// A callback that is shown the graph after each pass, and the order of its ops once there is one.
using OnPass =
    std::function<void(std::string_view pass, const Graph&, std::span<const Unit> order)>;

/// Runs the passes over a workload's graph, and verifies it after each.
Schedule make_schedule(Graph graph, const RunSettings& run, const Machine& machine,
                       const OnPass& on_pass = {});

}  // namespace tilesim::compiler
