#include "sim/input/graph/operations.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "sim/input/graph/index_sources.hpp"

namespace tilesim::input {
namespace {

/// An op's inputs, without the weights that it creates itself.
std::span<const compiler::ValueId> given_inputs(const compiler::Op& op, const OpKind& kind) {
  return std::span(op.inputs).first(op.inputs.size() - kind.own_weights.size());
}

}  // namespace

const Words& graph_keys() {
  static const Words keys{"name",     "inputs", "after",           "tied_to",
                          "priority", "chip",   "execution_phase", "stage"};
  return keys;
}

OperationReader::OperationReader(const compiler::Workload& workload, compiler::ir::Builder& builder,
                                 const Declarations& declarations, Count tiles)
    : m_graph(workload.graph),
      m_sources(workload.sources),
      m_declarations(declarations),
      m_builder(builder),
      m_run(declarations.run),
      m_tiles(tiles),
      m_sparse_weights(declarations.read_matrix) {
  for (Count op = 0; op < std::ssize(m_graph.ops); ++op) {
    m_parts[m_graph.ops[op].name].push_back(id_at<compiler::OpId>(op));
  }
}

void OperationReader::expect(compiler::ValueId value, const std::string& name, const Alias& alias) {
  if (m_graph[value].producer) {
    m_expected.emplace(value, std::pair(name, &alias));
  } else {
    check(value, name, alias);
  }
}

void OperationReader::check(compiler::ValueId id, const std::string& name,
                            const Alias& alias) const {
  const compiler::Value& value = m_graph[id];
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

ElementType OperationReader::common_type_of_parts(compiler::OpId part, const OpKind& kind) const {
  ElementType type = m_graph[m_graph[part].inputs.front()].type.element;
  for (const compiler::OpId other : m_parts.at(m_graph[part].name)) {
    for (const compiler::ValueId input : given_inputs(m_graph[other], kind)) {
      const compiler::Value& value = m_graph[input];
      const bool is_typed = !value.producer || m_graph[*value.producer].operation;
      type = is_typed ? promoted(type, value.type.element) : type;
    }
  }
  return type;
}

std::optional<Array> OperationReader::stored_values(compiler::ValueId value) const {
  const std::optional<Count> source = source_behind(m_graph, value);
  if (!source) {
    return std::nullopt;
  }
  const compiler::Source& stored = m_sources[*source];
  if (const auto* generated = std::get_if<compiler::GeneratedData>(&stored.data)) {
    return (*generated)();
  }
  const auto* file = std::get_if<compiler::FileData>(&stored.data);
  return file != nullptr ? std::optional(m_declarations.read_file(*file, stored.type))
                         : std::nullopt;
}

void OperationReader::read(compiler::OpId id, const OpKind& kind, const Field& field) {
  const compiler::Op& op = m_graph[id];
  const ReadContext context{
      .inputs = m_builder.types_of(given_inputs(op, kind)),
      .part = op.part,
      .common_type =
          kind.parts != nullptr ? std::optional(common_type_of_parts(id, kind)) : std::nullopt,
      .tiles = m_tiles,
      .seed = m_run.seed,
      .replicas = m_run.replicas,
      .defaults = m_run.op_defaults,
      .sparse_weights = &m_sparse_weights,
      .stored_values = [&](std::size_t input) { return stored_values(op.inputs[input]); }};
  blaming(op.origin, field.path(), [&] {
    compiler::require_unpacked_inputs(m_graph, op);
    m_builder.set_operation(id, kind.read(field, context));
    for (const compiler::ValueId result : op.results) {
      check_limits(m_graph[result].type.shape);
    }
  });
  for (const compiler::ValueId result : op.results) {
    for (auto [entry, end] = m_expected.equal_range(result); entry != end; ++entry) {
      check(result, entry->second.first, *entry->second.second);
    }
  }
}

}  // namespace tilesim::input
