#include "models/compiler/layout/use_counts.hpp"

#include <algorithm>

namespace tilesim::compiler {

UseCounts::UseCounts(const Graph& graph)
    : m_graph(graph),
      m_uses(graph.use_counts()),
      m_holders(graph.values.size()),
      m_updated_states(graph.ops.size()) {
  for (const Op& op : graph.ops) {
    if (op.category == OpCategory::Update) {
      mark_update_chain(op);
    }
  }
  for (const Op& op : graph.ops) {
    // The new value may lie in the state's memory, which no later op may then overwrite.
    if (op.category == OpCategory::Update) {
      ++m_uses[index(op.inputs.back())];
    }
  }
  for (Count i = 0; i < std::ssize(graph.values); ++i) {
    m_uses[i] += graph.values[i].is_lasting ? 1 : 0;
    m_holders[i] = {id_at<ValueId>(i)};
  }
  m_uses_of_memory = m_uses;
}

/// Marks the op that makes an update's value, and those before it whose results nothing else reads.
/// Whatever they leave in the state's memory is dead, or is the new state, when the update comes.
void UseCounts::mark_update_chain(const Op& update) {
  std::vector<ValueId> open{update.inputs.back()};
  while (!open.empty()) {
    const std::optional<OpId> producer = m_graph[open.back()].producer;
    open.pop_back();
    if (!producer || m_updated_states[index(*producer)]) {
      continue;
    }
    const Op& op = m_graph[*producer];
    if (op.category == OpCategory::Compute && !op.is_view && op.results.size() == 1) {
      m_updated_states[index(*producer)] = update.inputs.front();
      std::ranges::copy_if(op.inputs, std::back_inserter(open),
                           [&](ValueId input) { return m_uses[index(input)] == 1; });
    }
  }
}

bool UseCounts::may_overwrite(OpId op, ValueId input) const {
  if (m_updated_states[index(op)] == input) {
    constexpr Count this_op_and_the_update = 2;
    return readers_left(input) == this_op_and_the_update;
  }
  return std::ranges::all_of(m_holders[index(input)],
                             [&](ValueId holder) { return m_uses_of_memory[index(holder)] == 1; });
}

void UseCounts::after(const Op& op) {
  for (const ValueId input : op.inputs) {
    --m_uses[index(input)];
    for (const ValueId holder : m_holders[index(input)]) {
      --m_uses_of_memory[index(holder)];
    }
  }
  for (std::size_t i = 0; i < op.results.size(); ++i) {
    const std::vector<ValueId> aliased = op.aliased_inputs(i);
    if (aliased.empty()) {
      continue;
    }
    // A holder may be listed twice, which keeps a view that repeats it from being overwritten.
    std::vector<ValueId>& holders = m_holders[index(op.results[i])] = {};
    for (const ValueId input : aliased) {
      std::ranges::copy(m_holders[index(input)], std::back_inserter(holders));
    }
    for (const ValueId holder : holders) {
      m_uses_of_memory[index(holder)] += m_uses[index(op.results[i])];
    }
  }
}

}  // namespace tilesim::compiler
