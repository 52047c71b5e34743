#pragma once

#include <map>

#include "models/compiler/ir/builder.hpp"
#include "models/compiler/workload.hpp"
#include "sim/input/graph/declarations.hpp"
#include "sim/input/ops/op_kind.hpp"

namespace tilesim::input {

/// The keys that every op accepts. They place it in the graph, and do not affect what it computes.
const Words& graph_keys();

/// Reads what the ops of a connected graph do, and so gives each value its type.
class OperationReader {
 public:
  OperationReader(const compiler::Workload& workload, compiler::ir::Builder& builder,
                  const Declarations& declarations, Count tiles);

  /// Checks a value against the shape and type that an alias declares, as soon as its type is
  /// known.
  void expect(compiler::ValueId value, const std::string& name, const Alias& alias);

  /// Reads one op's keys and infers its result types. The producers of its inputs must have been
  /// read.
  void read(compiler::OpId id, const OpKind& kind, const Field& field);

 private:
  void check(compiler::ValueId id, const std::string& name, const Alias& alias) const;
  /// The type that suits the inputs of all an op's parts, as far as they are known yet.
  ElementType common_type_of_parts(compiler::OpId part, const OpKind& kind) const;
  std::optional<Array> stored_values(compiler::ValueId value) const;

  const compiler::Graph& m_graph;
  const std::vector<compiler::Source>& m_sources;
  const Declarations& m_declarations;
  compiler::ir::Builder& m_builder;
  const compiler::RunSettings& m_run;
  Count m_tiles;
  /// The parts of each listed op, by its name.
  std::map<std::string, std::vector<compiler::OpId>> m_parts;
  SparseWeightsReader m_sparse_weights;
  std::multimap<compiler::ValueId, std::pair<std::string, const Alias*>> m_expected;
};

}  // namespace tilesim::input
