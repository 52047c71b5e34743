#include "models/compiler/ir/builder.hpp"

#include <boost/container_hash/hash.hpp>
#include <fmt/core.h>

namespace tilesim::compiler::ir {

std::size_t Builder::Hash::operator()(const SharedOperation& operation) const {
  std::size_t hash = std::hash<std::string_view>{}(operation->name());
  boost::hash_combine(hash, operation->attributes_text());
  for (const TensorType& input : operation->input_types()) {
    boost::hash_combine(hash, input.shape);
  }
  return hash;
}

Builder::Builder(Graph& graph) : m_graph(graph) {
  for (const SharedOperation& operation : graph.distinct_operations()) {
    m_operations.insert(operation);
  }
}

OpId Builder::add_op(Op op, const SharedOperation& operation) {
  std::vector<std::string> names;
  const std::size_t missing = op.results.empty() ? operation->result_types().size() : 0;
  for (std::size_t i = 0; i < missing; ++i) {
    names.push_back(i == 0 ? op.name : fmt::format("{}.{}", op.name, i));
  }
  const OpId id = declare_op(std::move(op), names);
  set_operation(id, operation);
  return id;
}

OpId Builder::declare_op(Op op, std::span<const std::string> result_names) {
  for (const std::string& name : result_names) {
    op.results.push_back(add_value({.name = name, .slice = op.slice}));
  }
  return m_graph.add(std::move(op));
}

void Builder::set_operation(OpId id, const SharedOperation& operation) {
  Op& op = m_graph[id];
  op.operation = *m_operations.insert(operation).first;
  op.is_view = operation->is_view();
  const TensorTypes types = operation->result_types();
  ensure(types.size() == op.results.size(), "an op and its operation differ in their results");
  for (std::size_t i = 0; i < types.size(); ++i) {
    m_graph[op.results[i]].type = types[i];
  }
}

}  // namespace tilesim::compiler::ir
