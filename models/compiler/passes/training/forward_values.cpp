#include "models/compiler/passes/training/forward_values.hpp"

#include "models/compiler/passes/auxiliary_ops.hpp"

namespace tilesim::compiler {

ForwardValues::ForwardValues(TrainingEditor& editor, BackwardWriter& writer, Recompute recompute)
    : m_editor(editor),
      m_graph(editor.graph),
      m_writer(writer),
      m_recompute(recompute),
      m_varies(values_depending_on(m_graph, [this](ValueId tensor) {
        return m_graph.is_input_data(tensor) || is_state(tensor);
      })) {}

ValueId ForwardValues::get(ValueId value) {
  // This uses a stack, since a chain of recomputed ops may be too long for recursion.
  for (std::vector open{value}; !open.empty();) {
    const ValueId next = open.back();
    if (m_known.contains(key_of(next))) {
      open.pop_back();
    } else if (!is_recomputed(next)) {
      m_known.emplace(key_of(next), kept(next));
    } else {
      const Op producer = m_graph[*m_graph[next].producer];
      const auto missing = std::ranges::find_if(
          producer.inputs, [&](ValueId input) { return !m_known.contains(key_of(input)); });
      if (missing != producer.inputs.end()) {
        open.push_back(*missing);
      } else {
        recompute(producer);
      }
    }
  }
  return m_known.at(key_of(value));
}

ForwardValues::Key ForwardValues::key_of(ValueId value) const {
  return {value, m_writer.context(), m_writer.served().call_repeat};
}

/// Whether a value is state that each micro-batch changes. Trained weights are not: they stay the
/// same throughout a step.
bool ForwardValues::is_state(ValueId value) const {
  const SourceTraits* traits = m_graph.traits_of(value);
  return traits != nullptr && traits->is_state && traits->role != SourceRole::TrainedWeight;
}

bool ForwardValues::waits_in_stash() const {
  return m_writer.context().stage != m_writer.served().context.stage;
}

bool ForwardValues::is_recomputed(ValueId value) const {
  if (!m_graph[value].producer) {
    return false;
  }
  if (!m_varies[index(value)] && waits_in_stash()) {
    return true;
  }
  const Op& producer = m_graph[*m_graph[value].producer];
  const Op& served = m_writer.served();
  if (producer.context != served.context) {
    return false;
  }
  if (producer.is_view) {
    return true;
  }
  const bool is_covered = m_recompute == Recompute::Stages ||
                          (m_recompute == Recompute::Calls && !served.call_repeat.empty());
  return is_covered && producer.call_repeat == served.call_repeat &&
         std::ranges::none_of(producer.inputs, [&](ValueId input) { return is_state(input); });
}

/// The value to keep. For state in a pipeline it is a copy, since later micro-batches change the
/// state before the backward stage runs.
ValueId ForwardValues::kept(ValueId value) {
  if (!is_state(value) || !waits_in_stash()) {
    return value;
  }
  return add_move(m_graph, part_of_op(m_writer.served(), "keep"), OpCategory::Copy, {value});
}

void ForwardValues::recompute(const Op& original) {
  Op op = part_of_op(original, "recompute");
  op.context = m_writer.context(OpRole::Recomputation);
  for (const ValueId input : original.inputs) {
    op.inputs.push_back(m_known.at(key_of(input)));
  }
  const OpId id = m_editor.append(std::move(op), original.operation);
  const std::vector<ValueId>& results = m_graph[id].results;
  for (std::size_t i = 0; i < results.size(); ++i) {
    m_graph[results[i]].needs_relayout = m_graph[original.results[i]].needs_relayout;
    m_known.emplace(key_of(original.results[i]), results[i]);
  }
}

}  // namespace tilesim::compiler
