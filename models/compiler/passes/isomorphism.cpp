#include "models/compiler/passes/isomorphism.hpp"

#include <algorithm>
#include <set>

namespace tilesim::compiler {
namespace {

using Readers = std::vector<std::vector<OpId>>;

/// One comparison of two ops' neighbourhoods. No pair of ops is counted twice.
class Comparison {
 public:
  Comparison(const Graph& graph, const Readers& readers) : m_graph(graph), m_readers(readers) {}

  Count score(OpId a, OpId b, Count depth) {
    const Op& first = m_graph[a];
    const Op& second = m_graph[b];
    if (depth == 0 || !first.slice || !second.slice || !are_alike(m_graph, first, second) ||
        !m_seen.emplace(a, b).second) {
      return 0;
    }
    Count total = 1;
    for (std::size_t i = 0; i < std::min(first.inputs.size(), second.inputs.size()); ++i) {
      total += score_inputs(first.inputs[i], second.inputs[i], depth - 1);
    }
    for (std::size_t i = 0; i < std::min(first.results.size(), second.results.size()); ++i) {
      total += score_readers(first.results[i], second.results[i], depth - 1);
    }
    return total;
  }

 private:
  /// Twins read the same weights, so a shared input counts as a match.
  Count score_inputs(ValueId a, ValueId b, Count depth) {
    if (a == b) {
      return depth > 0 ? 1 : 0;
    }
    const bool are_made = m_graph[a].producer && m_graph[b].producer;
    return are_made ? score(*m_graph[a].producer, *m_graph[b].producer, depth) : 0;
  }

  /// Pairs each reader of `a` greedily with the most similar remaining reader of `b`, and sums the
  /// scores.
  Count score_readers(ValueId a, ValueId b, Count depth) {
    std::vector<OpId> left = m_readers[index(b)];
    Count total = 0;
    for (const OpId reader : m_readers[index(a)]) {
      std::vector<Count> scores;
      scores.reserve(left.size());
      for (const OpId other : left) {
        scores.push_back(score(reader, other, depth));
      }
      if (const auto best = std::ranges::max_element(scores); best != scores.end() && *best > 0) {
        total += *best;
        left.erase(left.begin() + (best - scores.begin()));
      }
    }
    return total;
  }

  const Graph& m_graph;
  const Readers& m_readers;
  std::set<std::pair<OpId, OpId>> m_seen;
};

}  // namespace

bool are_alike(const Graph& graph, const Op& a, const Op& b) {
  const auto is_equal = [&](const Op& op) {
    return !op.results.empty() && graph[op.results.front()].is_replica_equal;
  };
  return a.signature == b.signature && a.context == b.context && is_equal(a) == is_equal(b);
}

Count isomorphism_score(const Graph& graph, const Readers& readers, OpId a, OpId b, Count depth) {
  return Comparison(graph, readers).score(a, b, depth);
}

}  // namespace tilesim::compiler
