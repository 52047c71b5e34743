#pragma once

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// Follows which values are still needed as a graph's ops run, and so which may be overwritten. A
/// result that lies in its inputs' memory, as a view does, keeps that memory needed.
class UseCounts {
 public:
  explicit UseCounts(const Graph& graph);

  bool is_needed(ValueId value) const { return m_uses[index(value)] > 0; }

  /// Whether the op that is about to run may overwrite an input. That is so at the last use of the
  /// input's memory, and for state if the op works towards that state's update.
  bool may_overwrite(OpId op, ValueId input) const;

  /// Whether the memory of some state has no reader left but its update.
  bool awaits_only_update(ValueId state) const { return readers_left(state) == 1; }

  void after(const Op& op);

 private:
  void mark_update_chain(const Op& update);
  Count readers_left(ValueId state) const {
    return m_uses_of_memory[index(state)] - (m_graph[state].is_lasting ? 1 : 0);
  }

  const Graph& m_graph;
  std::vector<Count> m_uses;                    ///< By value.
  std::vector<Count> m_uses_of_memory;          ///< By value, with the uses of its views.
  std::vector<std::vector<ValueId>> m_holders;  ///< By value: those whose memory it lies in.
  std::vector<std::optional<ValueId>>
      m_updated_states;  ///< By op: the state that it works towards.
};

}  // namespace tilesim::compiler
