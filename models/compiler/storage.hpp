#pragma once

#include <algorithm>

#include "models/compiler/ir/graph.hpp"

namespace tilesim {

/// Follows which values are still needed as ops run. A view, or a load in place, shares the memory
/// of its inputs, so it keeps them needed.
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
    for (const ValueId input : op.inputs) {
      --m_uses[index(input)];
      for (const ValueId owner : m_owners[index(input)]) {
        --m_uses_of_memory[index(owner)];
      }
    }
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      if (const std::vector<ValueId> inputs = op.aliased_inputs(i); !inputs.empty()) {
        lodge(op.results[i], inputs);
      }
    }
  }

 private:
  void lodge(ValueId value, std::span<const ValueId> inputs) {
    // An owner may come twice, which keeps a view that repeats it from being overwritten.
    std::vector<ValueId>& owners = m_owners[index(value)] = {};
    for (const ValueId input : inputs) {
      std::ranges::copy(m_owners[index(input)], std::back_inserter(owners));
    }
    for (const ValueId owner : owners) {
      m_uses_of_memory[index(owner)] += m_uses[index(value)];
    }
  }

  std::vector<Count> m_uses;                   ///< By value.
  std::vector<Count> m_uses_of_memory;         ///< By value, with the uses of its views.
  std::vector<std::vector<ValueId>> m_owners;  ///< By value: those whose memory it lies in.
};

}  // namespace tilesim
