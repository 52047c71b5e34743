#pragma once

#include <map>

#include "models/compiler/ir/builder.hpp"
#include "models/compiler/passes/training/training.hpp"

namespace tilesim::compiler {

/// A new op with the name, context and slice of `whole`, but no inputs or operation yet.
Op part_of_op(const Op& whole, std::string_view part);

/// Adds tensors and ops to the graph of a training step.
class TrainingEditor {
 public:
  explicit TrainingEditor(Graph given);
  TrainingEditor(const TrainingEditor&) = delete;
  TrainingEditor& operator=(const TrainingEditor&) = delete;

  Graph graph;
  Training training;

  /// Adds a tensor that lasts from step to step, and returns a value for it.
  ValueId add_tensor(Source source);
  /// Adds a tensor that never changes, and is equal on all replicas.
  ValueId add_constant(std::string name, TensorType type, TensorData data);
  /// Adds another value for the same tensor. Ops that run in different turns of the step loop each
  /// read their own value, so that no pass adds a copy to carry the tensor between them.
  ValueId alias_of(ValueId tensor);
  /// A constant scalar. Equal ones are shared.
  ValueId scalar(ElementType type, double value);

  /// Adds an op whose results are new values, named after it.
  OpId add(Op op, const SharedOperation& operation);
  /// Like `add`, but the op runs after the last one that was appended for its chip, stage, phase
  /// and slice. Equal layers then get equal orders, and can share their code.
  OpId append(Op op, const SharedOperation& operation);
  /// Adds an op with the operation made from its attributes. Returns the first result.
  template <class Attributes>
  ValueId add_with(Op op, const Attributes& attributes, std::vector<ValueId> inputs) {
    op.inputs = std::move(inputs);
    const SharedOperation operation = make_operation(attributes, graph.types_of(op.inputs));
    return graph[add(std::move(op), operation)].results.front();
  }
  /// Replaces an op's operation, and adds values for any extra results.
  void set_operation(OpId id, const SharedOperation& operation);

  /// The workload's output with this number.
  Output& output(Count number);

  Graph finish() &&;

 private:
  ir::Builder m_builder{graph};
  std::map<std::pair<ElementType, double>, ValueId> m_scalars;
  std::map<std::pair<ExecutionContext, std::optional<Count>>, OpId> m_last_appended;
};

}  // namespace tilesim::compiler
