#pragma once

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// A graph with the order of its ops. Its results are its graph's outputs.
struct Function {
  Graph graph;
  std::vector<Unit> order{};
  std::vector<ValueId> parameters{};
  /// For each parameter, the result of the previous call that is passed to it, as one layer passes
  /// its activations to the next. Empty if the argument comes from elsewhere.
  std::vector<std::optional<Count>> previous_results{};
};

/// What one step of a run does: a main function, and the functions that its `Call` ops run.
struct Module {
  Function main;
  std::vector<Function> functions{};
  /// For each op of `main`, the ops of the schedule that it stands for: one op, or for a call one
  /// for each op of its function.
  std::vector<std::vector<OpId>> scheduled_ops{};
};

}  // namespace tilesim::compiler
