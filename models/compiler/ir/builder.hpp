#pragma once

#include <unordered_set>

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler::ir {

/// Adds values and ops to a graph, for readers and passes alike. It infers the types of results,
/// and interns operations: ops with equal attributes and input types hold the same object, so
/// comparing pointers tells whether two ops compute the same.
class Builder {
 public:
  /// New ops will share the operations that the graph already holds.
  explicit Builder(Graph& graph);

  ValueId add_value(Value value) { return m_graph.add(std::move(value)); }

  /// Adds an op that computes `operation`. If `op.results` is empty, new values are created for it.
  OpId add_op(Op op, const SharedOperation& operation);
  /// Like `add_op`, but makes the operation from its attributes and the types of the op's inputs.
  template <class Attributes>
  OpId add_op_with(Op op, const Attributes& attributes) {
    const SharedOperation operation = make_operation(attributes, types_of(op.inputs));
    return add_op(std::move(op), operation);
  }

  /// Adds an op whose inputs are not known yet, with an untyped result for each name. Files list
  /// their ops in any order, so a reader declares them all and then calls `set_operation`.
  OpId declare_op(Op op, std::span<const std::string> result_names);

  /// Sets or replaces an op's operation, and updates the types of its results.
  void set_operation(OpId id, const SharedOperation& operation);

  TensorTypes types_of(std::span<const ValueId> values) const { return m_graph.types_of(values); }

 private:
  struct Hash {
    std::size_t operator()(const SharedOperation& operation) const;
  };
  struct Equal {
    bool operator()(const SharedOperation& a, const SharedOperation& b) const {
      return a == b || a->equals(*b);
    }
  };

  Graph& m_graph;
  std::unordered_set<SharedOperation, Hash, Equal> m_operations;
};

}  // namespace tilesim::compiler::ir
