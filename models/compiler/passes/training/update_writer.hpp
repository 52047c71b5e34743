#pragma once

#include "models/compiler/ops/collective.hpp"
#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/passes/training/editor.hpp"

namespace tilesim::compiler {

/// The parts of the update of one batch of weights. Each is an execution phase, so that the batch's
/// loads, stores and small collectives are neighbours, which can merge.
enum class UpdatePhase : std::uint8_t { ReduceSmall, Main, FinishSmall };
inline constexpr Count phases_per_update = 3;

/// Adds the ops of one weight's update, under that weight's name.
class UpdateWriter {
 public:
  /// Each new op is a copy of `model`, whose context is that of the first phase.
  UpdateWriter(TrainingEditor& editor, Op model)
      : m_editor(editor),
        m_model(std::move(model)),
        m_first_phase(m_model.context.execution_phase) {}

  void enter(UpdatePhase phase) { m_model.context.execution_phase = m_first_phase + index(phase); }
  Count chip() const { return m_model.context.chip; }
  /// A writer for the same phase on another chip.
  UpdateWriter on_chip(Count chip) const;

  TensorType type_of(ValueId value) const { return m_editor.graph[value].type; }

  template <class Attributes>
  ValueId add(const Attributes& attributes, std::vector<ValueId> inputs) {
    Op op = m_model;
    op.inputs = std::move(inputs);
    const SharedOperation operation =
        make_operation(attributes, m_editor.graph.types_of(op.inputs));
    const OpId id = m_editor.append(std::move(op), operation);
    return m_editor.graph[id].results.front();
  }
  /// Adds a collective that will merge with the others of its phase. They run at the end of the
  /// first phase, or at the start of the last.
  ValueId add_merged(const CollectiveAttributes& attributes, ValueId input);
  ValueId apply(kernels::PointwiseFunction function, std::vector<ValueId> inputs,
                std::array<double, 2> constants = {}, std::optional<ElementType> dtype = {}) {
    return add(PointwiseAttributes{function, constants, dtype}, std::move(inputs));
  }

  /// Adds state that starts at zero.
  ValueId add_state(const std::string& name, const TensorType& type, SourceTraits traits);
  /// Overwrites an on-chip tensor with its new value. Returns the result.
  ValueId overwrite(ValueId state, ValueId value);
  /// Writes the new value of state that `add_state` made, which may be remote.
  void store(ValueId state, ValueId value);

 private:
  TrainingEditor& m_editor;
  Op m_model;
  Count m_first_phase;
};

}  // namespace tilesim::compiler
