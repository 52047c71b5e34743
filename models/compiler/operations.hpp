#pragma once

#include <map>

#include "models/compiler/workload.hpp"

namespace tilesim {

/// The keys of any op. They say where it stands in the graph, and not what it does.
const Words& graph_keys();

/// Reads what the ops of a connected graph do, and so gives each value its type.
class OperationReader {
 public:
  OperationReader(Workload& workload, const Machine& machine, MatrixReader read_matrix);

  /// The value is refused, once its type is known, unless it is as the alias declares.
  void expect(ValueId value, const std::string& name, const Alias& alias);

  /// After the ops that it reads.
  void read(OpId id, const Field& field);

 private:
  OpContext context_of(OpId id, const Field& field);
  void take_own_tensors(OpId id, const Field& field);
  void check(ValueId id, const std::string& name, const Alias& alias) const;

  Workload& m_workload;
  Graph& m_graph;
  const Machine& m_machine;
  MatrixReader m_read_matrix;
  Memo m_memo;
  std::multimap<ValueId, std::pair<std::string, const Alias*>> m_expected;
  std::map<std::string, std::shared_ptr<const Operation>> m_operations;  ///< By signature.
  std::map<ValueId, const OwnTensor*> m_own_tensors;
};

}  // namespace tilesim
