#include <set>

#include "models/compiler/schedule/problem.hpp"

namespace tilesim::schedule {
namespace {

class Kahn {
 public:
  explicit Kahn(const Problem& problem)
      : m_problem(problem),
        m_claims_of(problem.claims_by_node()),
        m_awaited(problem.size()),
        m_change(problem.size()),
        m_taken(problem.claims.size()) {
    for (Count node = 0; node < problem.size(); ++node) {
      for (const Count next : problem.successors[node]) {
        ++m_awaited[next];
      }
    }
    for (const Claim& claim : problem.claims) {
      const Count opens = claim.from_start ? 0 : 1;
      const Count closes = claim.nodes.size() == 1 && !claim.to_end ? 1 : 0;
      for (const Count node : claim.nodes) {
        m_change[node] += claim.weight * (opens - closes);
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
    for (const Count position : m_claims_of[node]) {
      const Claim& claim = m_problem.claims[position];
      const Count taken = ++m_taken[position];
      if (taken == 1 && !claim.from_start) {
        discount(claim);  // The others no longer open it.
      }
      if (taken + 1 == std::ssize(claim.nodes) && !claim.to_end) {
        discount(claim);  // The one that is left closes it.
      }
    }
    for (const Count next : m_problem.successors[node]) {
      if (--m_awaited[next] == 0) {
        m_ready.emplace(m_change[next], next);
      }
    }
  }

  void discount(const Claim& claim) {
    for (const Count node : claim.nodes) {
      const bool is_ready = m_ready.erase({m_change[node], node}) > 0;
      m_change[node] += claim.weight * -1;
      if (is_ready) {
        m_ready.emplace(m_change[node], node);
      }
    }
  }

  const Problem& m_problem;
  std::vector<std::vector<Count>> m_claims_of;
  std::vector<Count> m_awaited;
  std::vector<Weight> m_change;  ///< By node: what taking it next would add to the open claims.
  std::vector<Count> m_taken;    ///< By claim: how many of its nodes are in the order.
  std::set<std::pair<Weight, Count>> m_ready;
};

}  // namespace

Order greedy_order(const Problem& problem) {
  return Kahn(problem).run();
}

}  // namespace tilesim::schedule
