#include <algorithm>

#include "models/compiler/builder/builder.hpp"

namespace tilesim {
namespace {

std::vector<VariableId> variables_of(std::span<const Tensor> tensors) {
  std::vector<VariableId> variables;
  for (const Tensor& tensor : tensors) {
    variables.insert(variables.end(), tensor.variables.begin(), tensor.variables.end());
  }
  return variables;
}

}  // namespace

std::vector<Tensor> Builder::reuse(Recording& recording, std::span<const Tensor> arguments,
                                   const std::function<std::vector<Tensor>()>& lower) {
  std::vector<VariableId> variables = variables_of(arguments);
  if (recording.made && rename(recording.arguments, variables)) {
    return replay(recording);
  }
  recording.made = true;
  recording.arguments = std::move(variables);
  recording.labels.begin = std::ssize(m_program.labels);
  recording.variables.begin = std::ssize(m_program.variables);
  recording.constants.begin = std::ssize(m_program.constants);
  recording.body = collect([&] { recording.results = lower(); });
  recording.labels.end = std::ssize(m_program.labels);
  recording.variables.end = std::ssize(m_program.variables);
  recording.constants.end = std::ssize(m_program.constants);
  m_program.main.insert(m_program.main.end(), recording.body.begin(), recording.body.end());
  return recording.results;
}

/// Fails where the recording was made for one tensor in two roles, and these are two tensors.
bool Builder::rename(std::span<const VariableId> from, std::span<const VariableId> to) {
  m_renamed.resize(m_program.variables.size());
  for (std::size_t i = 0; i < from.size(); ++i) {
    m_renamed[index(from[i])] = to[i];
  }
  return std::ranges::equal(from, to, {}, [&](VariableId id) { return m_renamed[index(id)]; });
}

std::vector<Tensor> Builder::replay(const Recording& recording) {
  const Count label_shift = std::ssize(m_program.labels) - recording.labels.begin;
  for (Count i = recording.labels.begin; i < recording.labels.end; ++i) {
    const Label& model = m_program.labels[i];
    m_program.labels.push_back({m_owner_name, model.role, model.purpose, m_owner});
  }
  for (Count i = recording.variables.begin; i < recording.variables.end; ++i) {
    Variable variable = m_program.variables[i];
    if (index(variable.label) >= recording.labels.begin) {
      variable.label = id_at<LabelId>(index(variable.label) + label_shift);
    }
    m_renamed[i] = id_at<VariableId>(std::ssize(m_program.variables));
    m_program.variables.push_back(variable);
  }
  for (Count i = recording.constants.begin; i < recording.constants.end; ++i) {
    const Constant model = m_program.constants[i];
    m_program.constants.push_back({m_renamed[index(model.variable)], model.value});
  }
  std::map<FunctionId, FunctionId> functions;
  replay(recording.body, functions);
  std::vector<Tensor> results = recording.results;
  for (Tensor& result : results) {
    apply_renaming(result.variables);
  }
  return results;
}

void Builder::replay(const Sequence& body, std::map<FunctionId, FunctionId>& functions) {
  for (const Node& node : body) {
    if (const auto* id = std::get_if<StepId>(&node.content)) {
      Step step = m_program[*id];
      step.owner = m_owner;
      apply_renaming(step.variables);
      add_step(std::move(step));
    } else if (const auto* called = std::get_if<Call>(&node.content)) {
      if (!functions.contains(called->function)) {
        const Sequence model = m_program[called->function];
        const FunctionId copy = define([&] { replay(model, functions); });
        functions.emplace(called->function, copy);
      }
      call(functions.at(called->function), called->iteration);
    } else {
      const auto& loop = std::get<Repeat>(node.content);
      repeat(loop.times, [&] { replay(loop.body, functions); }, loop.work_varies);
    }
  }
}

void Builder::apply_renaming(std::span<VariableId> variables) const {
  for (VariableId& id : variables) {
    id = m_renamed[index(id)];
  }
}

}  // namespace tilesim
