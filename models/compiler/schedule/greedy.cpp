#include <set>

#include "models/compiler/schedule/problem.hpp"

namespace tilesim::compiler::schedule {
namespace {

class Kahn {
 public:
  explicit Kahn(const Problem& problem)
      : m_problem(problem),
        m_spans_of(problem.spans_by_node()),
        m_awaited(problem.size()),
        m_change(problem.size()),
        m_taken(problem.spans.size()) {
    for (Count node = 0; node < problem.size(); ++node) {
      for (const Count next : problem.successors[node]) {
        ++m_awaited[next];
      }
    }
    for (const WeightedSpan& span : problem.spans) {
      const Count opens = span.from_start ? 0 : 1;
      const Count closes = span.nodes.size() == 1 && !span.to_end ? 1 : 0;
      for (const Count node : span.nodes) {
        m_change[node] += span.weight * (opens - closes);
      }
    }
  }

  Order run() && {
    for (Count node = 0; node < m_problem.size(); ++node) {
      if (m_awaited[node] == 0) {
        m_ready.emplace(m_change[node], node);
      }
    }
    Order order;
    while (!m_ready.empty()) {
      order.push_back(m_ready.extract(m_ready.begin()).value().second);
      take(order.back());
    }
    return order;
  }

 private:
  void take(Count node) {
    for (const Count position : m_spans_of[node]) {
      const WeightedSpan& span = m_problem.spans[position];
      const Count taken = ++m_taken[position];
      if (taken == 1 && !span.from_start) {
        discount(span);  // The span is open now, so its other nodes no longer add its weight.
      }
      if (taken + 1 == std::ssize(span.nodes) && !span.to_end) {
        discount(span);  // The one remaining node will close the span, and so saves its weight.
      }
    }
    for (const Count next : m_problem.successors[node]) {
      if (--m_awaited[next] == 0) {
        m_ready.emplace(m_change[next], next);
      }
    }
  }

  void discount(const WeightedSpan& span) {
    for (const Count node : span.nodes) {
      const bool is_ready = m_ready.erase({m_change[node], node}) > 0;
      m_change[node] += span.weight * -1;
      if (is_ready) {
        m_ready.emplace(m_change[node], node);
      }
    }
  }

  const Problem& m_problem;
  std::vector<std::vector<Count>> m_spans_of;
  std::vector<Count> m_awaited;
  /// For each node, what taking it next would add to the weight of the open spans.
  std::vector<OrderCost> m_change;
  std::vector<Count> m_taken;  ///< For each span, how many of its nodes are in the order so far.
  std::set<std::pair<OrderCost, Count>> m_ready;
};

}  // namespace

Order greedy_order(const Problem& problem) {
  return Kahn(problem).run();
}

}  // namespace tilesim::compiler::schedule
