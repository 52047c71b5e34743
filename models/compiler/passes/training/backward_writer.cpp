#include "models/compiler/passes/training/backward_writer.hpp"

#include "models/compiler/ops/views.hpp"

namespace tilesim::compiler {

std::vector<ValueId> BackwardWriter::add_operation(std::string_view part,
                                                   const SharedOperation& operation,
                                                   const std::vector<ValueId>& inputs) {
  Op op = part_of_op(m_served, part);
  op.context = context();
  op.inputs = inputs;
  const OpId id = m_editor.append(std::move(op), operation);
  return m_editor.graph[id].results;
}

ValueId BackwardWriter::filled(const TensorType& type, double value) {
  const ValueId scalar = m_editor.scalar(type.element, value);
  return type.shape.empty() ? scalar : add("grad", ExpandAttributes{type.shape}, {scalar});
}

}  // namespace tilesim::compiler
