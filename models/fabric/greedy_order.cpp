#include "models/fabric/greedy_order.hpp"

#include <queue>
#include <tuple>

namespace tilesim::fabric {
namespace {

/// Limits that keep the search linear in the number of messages.
constexpr std::size_t candidates_per_choice = 32;
constexpr std::size_t most_receivers_asked = 16;
constexpr int most_postponements = 8;

class GreedySearch {
 public:
  GreedySearch(PortLoads loads, const Floorplan& floorplan)
      : m_floorplan(floorplan), m_loads(std::move(loads)), m_ports(floorplan) {}

  MessageOrder run(std::span<const PortUse> uses, std::span<const ReceiverGroup> receiver_sets) {
    std::vector<Candidate> candidates;
    candidates.reserve(uses.size());
    for (const ReceiverGroup receiver_set : receiver_sets) {
      for (const std::int32_t message : receiver_set) {
        const PortUse& use = uses[message];
        candidates.push_back({use, message, use.receivers.front()});
      }
      enqueue(std::span(candidates).last(receiver_set.size()), 0, 0);
    }
    MessageOrder order;
    order.reserve(uses.size());
    while (!m_queue.empty()) {
      const Waiting next = m_queue.top();
      m_queue.pop();
      const Count delay = bring_best_to_front(next.candidates);
      const Candidate& best = next.candidates.front();
      const Count start = m_ports.earliest_start(best.use);
      if (delay > 0 && start > next.time && next.postponements < most_postponements) {
        // The senders are still busy, so postpone this group: other messages may fit in the gap.
        enqueue(next.candidates, start, next.postponements + 1);
      } else {
        order.push_back(best.message);
        enqueue(next.candidates.subspan(1), send(best.use), 0);
      }
    }
    return order;
  }

 private:
  struct Candidate {
    PortUse use;
    std::int32_t message;
    TileId receiver;  ///< The first receiver, which stands for them all.
  };

  struct Waiting {
    Count time;
    Count load_left;
    int postponements;
    std::span<Candidate> candidates;

    /// Reversed, so that the priority queue gives the earliest first, and then the busiest.
    bool operator<(const Waiting& other) const {
      return std::tuple(time, -load_left, candidates.data()) >
             std::tuple(other.time, -other.load_left, other.candidates.data());
    }
  };

  void enqueue(std::span<Candidate> candidates, Count time, int postponements) {
    if (!candidates.empty()) {
      const Count load_left = m_loads.receive[index(candidates.front().receiver)];
      m_queue.push({time, load_left, postponements, candidates});
    }
  }

  /// Moves the message that can arrive first to the front. Returns how long its receivers would
  /// wait.
  Count bring_best_to_front(std::span<Candidate> candidates) const {
    const TileId receiver = candidates.front().receiver;
    const Count listening = m_ports.receive_free(receiver);
    Candidate* best = nullptr;
    std::pair<Count, Count> best_rank{INT64_MAX, 0};
    for (Candidate& candidate :
         candidates.first(std::min(candidates.size(), candidates_per_choice))) {
      const TileId sender = candidate.use.sender;
      const std::size_t receivers = candidate.use.receivers.size();
      const Count start = receivers > 1 && receivers <= most_receivers_asked
                              ? m_ports.earliest_start(candidate.use)
                              : m_ports.send_free(candidate.use);
      const Count landing = start + m_floorplan.latency(sender, receiver);
      const std::pair rank(std::max(landing, listening), -m_loads.send[index(sender)]);
      if (rank < best_rank) {
        best = &candidate;
        best_rank = rank;
      }
    }
    std::swap(candidates.front(), *best);
    return best_rank.first - listening;
  }

  Count send(const PortUse& use) {
    m_loads.send[index(use.sender)] -= use.cycles;
    for (const TileId receiver : use.receivers) {
      m_loads.receive[index(receiver)] -= use.cycles;
    }
    return m_ports.send(use);
  }

  const Floorplan& m_floorplan;
  PortLoads m_loads;
  Ports m_ports;
  std::priority_queue<Waiting> m_queue;
};

}  // namespace

MessageOrder greedy_order(std::span<const PortUse> uses,
                          std::span<const ReceiverGroup> receiver_sets, PortLoads loads,
                          const Floorplan& floorplan) {
  return GreedySearch(std::move(loads), floorplan).run(uses, receiver_sets);
}

}  // namespace tilesim::fabric
