#include "models/compiler/operations.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace tilesim {
namespace {

/// A list's items in their order, or a map's entries in the order of their keys.
std::vector<const Setting*> sorted_children(const Setting& setting) {
  std::vector<const Setting*> children;
  for (const Setting& child : setting.children) {
    children.push_back(&child);
  }
  std::ranges::stable_sort(children, {}, &Setting::key);
  return children;
}

void append_setting(std::string& text, const Setting& setting) {
  text += fmt::format("({}:{}{}:{}", setting.key.size(), setting.key, setting.text.size(),
                      setting.text);
  // One relative path means other files in other folders.
  if (setting.key == "file") {
    text += *setting.origin.file;
  }
  for (const Setting* child : sorted_children(setting)) {
    append_setting(text, *child);
  }
  text += ')';
}

/// Equal for two ops that do the same.
std::string signature_of(const OpContext& context) {
  std::string text = context.keys + context.part;
  for (const OpInput& input : context.inputs) {
    text += bracketed(input.type.shape) += name_of(input.type.element);
  }
  return text;
}

}  // namespace

const Words& graph_keys() {
  static const Words keys{"name",     "inputs", "after",           "tied_to",
                          "priority", "chip",   "execution_phase", "stage"};
  return keys;
}

OperationReader::OperationReader(Workload& workload, const Machine& machine,
                                 MatrixReader read_matrix)
    : m_workload(workload),
      m_graph(workload.graph),
      m_machine(machine),
      m_read_matrix(std::move(read_matrix)) {
  workload.operations.resize(m_graph.ops.size());
}

void OperationReader::expect(ValueId value, const std::string& name, const Alias& alias) {
  if (m_graph[value].producer) {
    m_expected.emplace(value, std::pair(name, &alias));
  } else {
    check(value, name, alias);
  }
}

void OperationReader::check(ValueId id, const std::string& name, const Alias& alias) const {
  const Value& value = m_graph[id];
  const TensorType declared{alias.shape.value_or(value.type.shape),
                            alias.type.value_or(value.type.element)};
  if (declared != value.type) {
    throw InputError(
        alias.origin,
        fmt::format("'{}' is declared as {} {}, but is given '{}', which is {} {}", name,
                    name_of(declared.element), bracketed(declared.shape), value.name,
                    name_of(value.type.element), bracketed(value.type.shape)),
        "make them agree through the call's params, or leave the shape and dtype out here");
  }
}

OpContext OperationReader::context_of(OpId id, const Field& field) {
  const Op& op = m_graph[id];
  OpContext context{{}, m_machine, m_workload.run.seed, op.part,
                    {}, m_memo,    m_read_matrix,       m_workload.run.replicas};
  for (const Setting* entry : sorted_children(field.setting())) {
    if (std::ranges::count(graph_keys(), entry->key) == 0) {
      append_setting(context.keys, *entry);
    }
  }
  const std::size_t own = m_workload.kinds[index(id)]->own_tensors.size();
  for (const ValueId input : std::span(op.inputs).first(op.inputs.size() - own)) {
    const Value& value = m_graph[input];
    if (value.producer && m_workload.operations[index(*value.producer)]->has_packed_result()) {
      field.refuse(fmt::format("'{}' lies in sparse buckets, and no op can read those", value.name),
                   "make it an output, or give its layer use_dense: true");
    }
    context.inputs.push_back({value.type, index(input)});
  }
  return context;
}

void OperationReader::take_own_tensors(OpId id, const Field& field) {
  const std::span<const OwnTensor> tensors = m_workload.operations[index(id)]->own_tensors();
  const std::span<const ValueId> values = std::span(m_graph[id].inputs).last(tensors.size());
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (m_own_tensors.try_emplace(values[i], &tensors[i]).first->second != &tensors[i]) {
      field.refuse("its inputs differ in batch or dtype", "make them agree");
    }
    Source& source = m_workload.sources[index(values[i])];
    source.type = m_graph.values[index(values[i])].type = tensors[i].type;
    source.data = tensors[i].values ? TensorData(tensors[i].values) : TensorData(0.0);
  }
}

void OperationReader::read(OpId id, const Field& field) {
  const Op& op = m_graph[id];
  const OpContext context = context_of(id, field);
  std::shared_ptr<const Operation>& operation = m_workload.operations[index(id)];
  blaming(op.origin, field.path(), [&] {
    // The ops of a group tell their inputs apart, and so share nothing.
    auto& known = op.group.empty() ? m_operations[signature_of(context)] : operation;
    if (!known) {
      known = m_workload.kinds[index(id)]->read(field, context);
    }
    operation = known;
    const std::vector<TensorType> types = operation->result_types();
    for (std::size_t i = 0; i < types.size(); ++i) {
      check_limits(types[i].shape);
      m_graph.values[index(op.results[i])].type = types[i];
    }
  });
  take_own_tensors(id, field);
  for (const ValueId result : op.results) {
    for (auto [entry, end] = m_expected.equal_range(result); entry != end; ++entry) {
      check(result, entry->second.first, *entry->second.second);
    }
  }
}

}  // namespace tilesim
