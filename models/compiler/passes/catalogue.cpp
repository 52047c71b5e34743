#include "models/compiler/passes/catalogue.hpp"

#include <fmt/format.h>

#include "models/compiler/ops/table.hpp"

namespace tilesim {
namespace {

std::string text_of(std::span<const OpInput> inputs) {
  std::string text;
  for (const OpInput& input : inputs) {
    text += fmt::format("{}{}{}", bracketed(input.type.shape), name_of(input.type.element),
                        input.is_replica_equal ? "=" : "");
  }
  return text;
}

Setting setting_of(const Catalogue::Keys& keys) {
  Setting map{Setting::Kind::Map};
  for (const auto& [key, value] : keys) {
    if (const auto* word = std::get_if<std::string>(&value)) {
      map.children.emplace_back(Setting::scalar(*word)).key = key;
      continue;
    }
    const auto& numbers = std::get<std::vector<Count>>(value);
    map.children.push_back({.kind = Setting::Kind::List, .key = key, .text = bracketed(numbers)});
    for (const Count number : numbers) {
      map.children.back().children.push_back(Setting::scalar(std::to_string(number)));
    }
  }
  return map;
}

}  // namespace

DefinitionId Catalogue::add(Definition definition, std::optional<Field> field) {
  const auto [entry, is_new] = m_added.try_emplace(definition.operation.get(),
                                                   id_at<DefinitionId>(std::ssize(m_definitions)));
  if (is_new) {
    m_definitions.push_back(std::move(definition));
    m_fields.push_back(std::move(field));
  }
  return entry->second;
}

DefinitionId Catalogue::read(const OpKind& kind, const Field& field, std::vector<OpInput> inputs,
                             std::optional<Shape> sliced_result) {
  const MatrixReader no_files;
  const OpContext context{
      std::move(inputs),       m_machine, 0, {}, {}, m_memo, no_files, m_replicas,
      std::move(sliced_result)};
  return add({&kind, kind.read(field, context)}, field);
}

DefinitionId Catalogue::reread(DefinitionId original, std::vector<OpInput> inputs,
                               std::optional<Shape> sliced_result) {
  const std::string key = fmt::format("{} {}", index(original), text_of(inputs));
  if (!m_known.contains(key)) {
    const Field field = m_fields[index(original)].value();
    m_known[key] =
        read(*(*this)[original].kind, field, std::move(inputs), std::move(sliced_result));
  }
  return m_known.at(key);
}

DefinitionId Catalogue::written(std::string_view kind, const Keys& keys,
                                std::vector<OpInput> inputs) {
  Setting setting = setting_of(keys);
  std::string key = fmt::format("{} {}", kind, text_of(inputs));
  for (const Setting& entry : setting.children) {
    key += fmt::format(" {}={}", entry.key, entry.text);
  }
  if (!m_known.contains(key)) {
    const Field field(m_settings.emplace_back(std::move(setting)), std::string(kind));
    m_known[key] = read(op_kind(kind), field, std::move(inputs), std::nullopt);
  }
  return m_known.at(key);
}

std::vector<OpInput> inputs_of(const Graph& graph, std::span<const ValueId> values) {
  std::vector<OpInput> inputs;
  inputs.reserve(values.size());
  for (const ValueId id : values) {
    inputs.push_back({graph[id].type, index(id), graph[id].is_replica_equal});
  }
  return inputs;
}

ValueId add_helper(Graph& graph, Catalogue& catalogue, const Op& model, const Helper& helper) {
  Op op{model.name, model.family, model.origin, helper.part};
  op.inputs = helper.inputs;
  op.definition = catalogue.written(helper.kind, helper.keys, inputs_of(graph, op.inputs));
  op.is_view = catalogue[op.definition].kind->is_view;
  op.listed = model.listed;
  op.is_helper = true;
  op.context = model.context;
  op.slice = model.slice;
  op.signature = helper.part;
  const TensorType type = catalogue[op.definition].operation->result_types().front();
  const ValueId result = helper.result
                             ? *helper.result
                             : graph.add(Value{.name = op.name, .type = type, .slice = op.slice});
  op.results = {result};
  graph.add(std::move(op));
  return result;
}

}  // namespace tilesim
