#include "models/compiler/passes/training/update_writer.hpp"

#include <fmt/core.h>

#include "models/compiler/passes/auxiliary_ops.hpp"

namespace tilesim::compiler {

UpdateWriter UpdateWriter::on_chip(Count chip) const {
  UpdateWriter writer = *this;
  writer.m_model.context.chip = chip;
  return writer;
}

ValueId UpdateWriter::add_merged(const CollectiveAttributes& attributes, ValueId input) {
  Op op = m_model;
  op.priority = op.context.execution_phase == m_first_phase ? -1 : 1;
  return m_editor.add_with(std::move(op), attributes, {input});
}

ValueId UpdateWriter::add_state(const std::string& name, const TensorType& type,
                                SourceTraits traits) {
  traits.origin = m_model.origin;
  traits.is_weight = traits.is_state = true;
  return m_editor.add_tensor({fmt::format("{} ({})", m_model.name, name), traits, type, 0.0});
}

ValueId UpdateWriter::overwrite(ValueId state, ValueId value) {
  // The update comes last in its phase, so that it breaks no repeated block.
  Op op = m_model;
  op.priority = -1;
  return add_move(m_editor.graph, std::move(op), OpCategory::Update, {state, value});
}

void UpdateWriter::store(ValueId state, ValueId value) {
  Graph& graph = m_editor.graph;
  const Portion& portion = *graph[state].portion;
  if (graph.source_traits[portion.tensor].location == Location::Chip) {
    overwrite(state, value);
    return;
  }
  // This output is numbered after those that the user sees.
  graph.outputs.push_back(
      {value, Location::Remote, {std::ssize(graph.outputs), portion.box}, m_model.origin, state});
}

}  // namespace tilesim::compiler
