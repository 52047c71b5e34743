#pragma once

#include "models/compiler/passes/training/editor.hpp"
#include "models/compiler/passes/training/pipeline.hpp"

namespace tilesim::compiler {

/// Adds the ops of the backward pass. Each is a part of the *served* op: the forward op that is
/// being differentiated.
///
/// The ops run in the order in which they are added. That frees each layer's values before the next
/// layer's are recomputed.
class BackwardWriter {
 public:
  BackwardWriter(TrainingEditor& editor, const TrainingPipeline& pipeline)
      : m_editor(editor), m_pipeline(pipeline) {}

  void serve(Op forward) { m_served = std::move(forward); }
  const Op& served() const { return m_served; }
  /// The context in which the served op's backward ops run.
  ExecutionContext context(OpRole role = OpRole::Backward) const {
    return m_pipeline.mirrored(m_served.context, role);
  }

  std::vector<ValueId> add_operation(std::string_view part, const SharedOperation& operation,
                                     std::vector<ValueId> inputs);
  template <class Attributes>
  ValueId add(std::string_view part, const Attributes& attributes,
              const std::vector<ValueId>& inputs) {
    const SharedOperation operation = make_operation(attributes, m_editor.types_of(inputs));
    return add_operation(part, operation, inputs).front();
  }

  /// A constant tensor. It is a view of a scalar, and takes no memory until an op needs it written
  /// out.
  ValueId filled(const TensorType& type, double value);

 private:
  TrainingEditor& m_editor;
  const TrainingPipeline& m_pipeline;
  Op m_served;
};

}  // namespace tilesim::compiler
