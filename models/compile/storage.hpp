#pragma once

#include <algorithm>

#include "models/graph/graph.hpp"

namespace tilesim {

/// Follows which values are still needed as ops run. A view shares the memory of its inputs, so it
/// keeps them needed.
class Storage {
 public:
  explicit Storage(const Graph& graph) : m_uses(graph.use_counts()), m_owners(graph.values.size()) {
    for (Count i = 0; i < std::ssize(graph.values); ++i) {
      m_uses[i] += graph.values[i].is_lasting ? 1 : 0;
      m_owners[i] = {id_at<ValueId>(i)};
    }
    m_uses_of_memory = m_uses;
  }

  bool is_needed(ValueId value) const { return m_uses[index(value)] > 0; }

  /// Whether the one use that is about to come is the last of all its memory.
  bool is_expendable(ValueId value) const {
    return std::ranges::all_of(m_owners[index(value)],
                               [&](ValueId owner) { return m_uses_of_memory[index(owner)] == 1; });
  }

  void after(const Op& op) {
    if (op.is_view) {
      m_owners[index(op.results.front())].clear();
    }
    for (const ValueId input : op.inputs) {
      --m_uses[index(input)];
      for (const ValueId owner : m_owners[index(input)]) {
        --m_uses_of_memory[index(owner)];
        if (op.is_view) {
          m_owners[index(op.results.front())].push_back(owner);
          m_uses_of_memory[index(owner)] += m_uses[index(op.results.front())];
        }
      }
    }
  }

 private:
  std::vector<Count> m_uses;                   ///< By value.
  std::vector<Count> m_uses_of_memory;         ///< By value, with the uses of its views.
  std::vector<std::vector<ValueId>> m_owners;  ///< By value: those whose memory it lies in.
};

}  // namespace tilesim
