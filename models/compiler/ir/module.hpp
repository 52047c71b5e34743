#pragma once

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// A graph with the order of its ops. Its results are its graph's outputs.
struct Function {
  Graph graph;
  std::vector<Unit> order{};
  std::vector<ValueId> parameters{};
  /// By parameter: the result that each call passes to it from the call before, as a stack of
  /// layers passes its activations on. None if the argument comes from elsewhere.
  std::vector<std::optional<Count>> previous_results{};
};

/// What one step of a run does: a main function, and the functions that its `Call` ops run.
struct Module {
  Function main;
  std::vector<Function> functions{};
  /// By op of `main`: the ops of the schedule that it runs for. That is one op, or for a call one
  /// for each op of its function.
  std::vector<std::vector<OpId>> scheduled_ops{};
};

}  // namespace tilesim::compiler
