#pragma once

#include "models/compiler/gradients/writer.hpp"
#include "models/compiler/passes/training/editor.hpp"
#include "models/compiler/passes/training/pipeline.hpp"

namespace tilesim::compiler {

/// Adds the ops of the backward pass. Each is a part of the *served* op: the forward op that is
/// being differentiated.
///
/// The ops run in the order in which they are added. That frees each layer's values before the next
/// layer's are recomputed.
class BackwardWriter final : public GradientWriter {
 public:
  BackwardWriter(TrainingEditor& editor, const TrainingPipeline& pipeline)
      : m_editor(editor), m_pipeline(pipeline) {}

  void serve(Op forward) { m_served = std::move(forward); }
  const Op& served() const { return m_served; }
  /// The context in which the served op's backward ops run.
  ExecutionContext context(OpRole role = OpRole::Backward) const {
    return m_pipeline.mirrored(m_served.context, role);
  }

  TensorType type_of(ValueId value) const override { return m_editor.graph[value].type; }

  std::vector<ValueId> add_operation(std::string_view part, const SharedOperation& operation,
                                     const std::vector<ValueId>& inputs) override;

  /// A constant tensor. It is a view of a scalar, and takes no memory until an op needs it written
  /// out.
  ValueId filled(const TensorType& type, double value) override;

 private:
  TrainingEditor& m_editor;
  const TrainingPipeline& m_pipeline;
  Op m_served;
};

}  // namespace tilesim::compiler
