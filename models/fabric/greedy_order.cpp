#include "models/fabric/greedy_order.hpp"

#include "models/fabric/winner_tree.hpp"

namespace tilesim::fabric {
namespace {

/// Limits that keep the search linear in the number of messages.
constexpr std::size_t candidates_per_choice = 32;
constexpr std::size_t most_receivers_asked = 16;
constexpr int most_postponements = 8;

/// The earliest comes first, and then the busiest.
Rank rank_by_time_and_load(Count time, Count load) {
  return rank_of(time, INT64_MAX - load);
}

class GreedySearch {
 public:
  GreedySearch(std::span<const PortUse> uses, std::span<const ReceiverGroup> receiver_sets,
               PortLoads loads, const Floorplan& floorplan)
      : m_uses(uses),
        m_floorplan(floorplan),
        m_loads(std::move(loads)),
        m_ports(floorplan),
        m_queue(receiver_sets.size()) {
    m_candidates.reserve(uses.size());
    for (const ReceiverGroup receiver_set : receiver_sets) {
      for (const std::int32_t message : receiver_set) {
        const PortUse& use = uses[message];
        const std::size_t receivers = use.receivers.size();
        m_candidates.push_back(
            {use.sender, use.lender, message, receivers > 1 && receivers <= most_receivers_asked});
      }
      m_groups.push_back({std::span(m_candidates).last(receiver_set.size()),
                          uses[receiver_set.front()].receivers.front()});
      enqueue(m_groups.size() - 1, 0);
    }
  }

  TimedOrder run() {
    MessageOrder order;
    order.reserve(m_uses.size());
    while (!m_queue.is_empty()) {
      const std::size_t number = m_queue.winner();
      Group& group = m_groups[number];
      const Count delay = bring_best_to_front(group);
      const std::int32_t best = group.unsent.front().message;
      const Count start = m_ports.earliest_start(m_uses[best]);
      if (delay > 0 && start > group.time && group.postponements < most_postponements) {
        // The senders are still busy, so postpone this group: other messages may fit in the gap.
        ++group.postponements;
        enqueue(number, start);
      } else {
        order.push_back(best);
        group.unsent = group.unsent.subspan(1);
        group.postponements = 0;
        enqueue(number, send(m_uses[best]));
      }
    }
    return {std::move(order), m_ports.finish()};
  }

 private:
  /// What choosing among messages needs of each. It is small, so that many stay in the cache.
  struct Candidate {
    TileId sender;
    TileId lender;
    std::int32_t message;
    bool asks_each_receiver;  ///< Otherwise the group's first receiver stands for them all.
  };

  /// The messages to one set of receivers.
  struct Group {
    std::span<Candidate> unsent;
    TileId receiver;  ///< The first.
    int postponements = 0;
    Count time = 0;  ///< When it next chooses a message.
  };

  void enqueue(std::size_t number, Count time) {
    Group& group = m_groups[number];
    group.time = time;
    const Rank rank = rank_by_time_and_load(time, m_loads.receive[index(group.receiver)]);
    m_queue.set_rank(number, group.unsent.empty() ? WinnerTree::absent : rank);
  }

  /// Moves the message that can arrive first to the front. Returns how long its receivers would
  /// wait.
  Count bring_best_to_front(const Group& group) const {
    const Count listening = m_ports.receive_free(group.receiver);
    const auto arrival_of = [&](const Candidate& candidate) {
      const Count start = candidate.asks_each_receiver
                              ? m_ports.earliest_start(m_uses[candidate.message])
                              : m_ports.send_free(candidate.sender, candidate.lender);
      return std::max(start + m_floorplan.latency(candidate.sender, group.receiver), listening);
    };
    const std::size_t choices = std::min(group.unsent.size(), candidates_per_choice);
    Rank best = WinnerTree::absent;
    std::size_t chosen = 0;
    for (std::size_t i = 0; i < choices; ++i) {
      const Candidate& candidate = group.unsent[i];
      const Rank rank =
          rank_by_time_and_load(arrival_of(candidate), m_loads.send[index(candidate.sender)]);
      chosen = rank < best ? i : chosen;
      best = std::min(rank, best);
    }
    std::swap(group.unsent.front(), group.unsent[chosen]);
    return arrival_of(group.unsent.front()) - listening;
  }

  Count send(const PortUse& use) {
    m_loads.send[index(use.sender)] -= use.cycles;
    for (const TileId receiver : use.receivers) {
      m_loads.receive[index(receiver)] -= use.cycles;
    }
    return m_ports.send(use);
  }

  std::span<const PortUse> m_uses;
  const Floorplan& m_floorplan;
  PortLoads m_loads;
  Ports m_ports;
  std::vector<Candidate> m_candidates;  ///< Group by group.
  std::vector<Group> m_groups;
  WinnerTree m_queue;
};

}  // namespace

TimedOrder greedy_order(std::span<const PortUse> uses, std::span<const ReceiverGroup> receiver_sets,
                        PortLoads loads, const Floorplan& floorplan) {
  return GreedySearch(uses, receiver_sets, std::move(loads), floorplan).run();
}

}  // namespace tilesim::fabric
