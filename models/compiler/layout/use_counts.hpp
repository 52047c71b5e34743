#pragma once

#include "models/compiler/ir/graph.hpp"

namespace tilesim::compiler {

/// Tracks which values are still needed as a graph's ops run, and so which may be overwritten. A
/// result that shares its inputs' memory, as a view does, keeps that memory needed.
class UseCounts {
 public:
  explicit UseCounts(const Graph& graph);

  bool is_needed(ValueId value) const { return m_uses[index(value)] > 0; }

  /// Whether the op that is about to run may overwrite an input. It may at the last use of the
  /// input's memory. It may also overwrite state, if it is one of the ops that compute that state's
  /// new value.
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
  std::vector<Count> m_uses;                    ///< The uses left of each value.
  std::vector<Count> m_uses_of_memory;          ///< The uses left of each value and all its views.
  std::vector<std::vector<ValueId>> m_holders;  ///< For each value, the values that own its memory.
  std::vector<std::optional<ValueId>>
      m_updated_states;  ///< For each op, the state whose new value it helps to compute, if any.
};

}  // namespace tilesim::compiler
