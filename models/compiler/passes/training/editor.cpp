#include "models/compiler/passes/training/editor.hpp"

#include <fmt/core.h>

namespace tilesim::compiler {

Op part_of_op(const Op& whole, std::string_view part) {
  Op op{whole.name, whole.family, whole.origin, std::string(part)};
  op.call_repeat = whole.call_repeat;
  op.context = whole.context;
  op.slice = whole.slice;
  op.signature = fmt::format("{} {}", whole.signature, part);
  return op;
}

TrainingEditor::TrainingEditor(Graph given) : graph(std::move(given)), training(*graph.training) {}

ValueId TrainingEditor::add_tensor(Source source) {
  const Portion whole{std::ssize(graph.source_traits), whole_box(source.type.shape)};
  const ValueId value = graph.add(
      Value{.name = source.name, .type = source.type, .is_lasting = true, .portion = whole});
  graph.source_traits.push_back(source.traits);
  training.sources.push_back(std::move(source));
  return value;
}

ValueId TrainingEditor::add_constant(std::string name, TensorType type, TensorData data) {
  const SourceTraits traits{.is_weight = true, .role = SourceRole::Scalar};
  return add_tensor({std::move(name), traits, std::move(type), std::move(data)});
}

ValueId TrainingEditor::alias_of(ValueId tensor) {
  return graph.add(graph[tensor]);
}

ValueId TrainingEditor::scalar(ElementType type, double value) {
  const auto [entry, is_new] = m_scalars.try_emplace({type, value});
  if (is_new) {
    entry->second = add_constant(fmt::format("{:g}", value), {{}, type}, value);
  }
  return entry->second;
}

OpId TrainingEditor::add(Op op, const SharedOperation& operation) {
  op.signature += fmt::format(" {}", operation->name());
  const OpId id = graph.add(std::move(op));
  set_operation(id, operation);
  return id;
}

OpId TrainingEditor::append(Op op, const SharedOperation& operation) {
  std::pair sequence(op.context, op.slice);
  sequence.first.role = {};
  if (const auto last = m_last_appended.find(sequence); last != m_last_appended.end()) {
    op.after = {last->second};
  }
  return m_last_appended[sequence] = add(std::move(op), operation);
}

void TrainingEditor::set_operation(OpId id, const SharedOperation& operation) {
  const std::size_t results = operation->result_types().size();
  for (std::size_t i = graph[id].results.size(); i < results; ++i) {
    const std::string name = graph[id].full_name() + (i == 0 ? "" : fmt::format(".{}", i));
    graph[id].results.push_back(
        graph.add(Value{.name = name, .producer = id, .slice = graph[id].slice}));
  }
  m_builder.set_operation(id, operation);
}

Output& TrainingEditor::output(Count number) {
  return *std::ranges::find(graph.outputs, number,
                            [](const Output& output) { return output.portion.tensor; });
}

Graph TrainingEditor::finish() && {
  graph.training = std::make_shared<const Training>(std::move(training));
  return std::move(graph);
}

}  // namespace tilesim::compiler
