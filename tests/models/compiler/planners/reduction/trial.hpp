#pragma once

#include "models/compiler/planners/reduction/plan.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim::compiler::reduction {

/// One reduction with its values. By default a float sum over axis 0 of 0, 1, 2, ... on one tile.
struct Trial {
  Contract contract;
  Numbers values{};
  Numbers old_output{};  ///< Of a supplied output.
  Count tiles = 1;       ///< That the input is spread over, evenly.
  SharedLayout input{};  ///< In place of that.
  SharedLayout output{};
};

inline Contract sum_of(Shape shape, Counts dims = {0}, ElementType type = ElementType::Float) {
  return {.input = {std::move(shape), type}, .dims = std::move(dims)};
}

struct Outcomes {
  Plan plan;
  std::vector<Numbers> values;
  Cycles cycles;

  /// The reduction vertices of the nth compute set.
  std::vector<ReductionTask> vertices(Count compute_set) const;
};

/// Plans the trials as one merged set, lowers them, and runs them with values.
Outcomes run(const std::vector<Trial>& trials, const Machine& machine = gc200_with(8));

inline Outcomes run(const Trial& trial, const Machine& machine = gc200_with(8)) {
  return run(std::vector{trial}, machine);
}

}  // namespace tilesim::compiler::reduction
