#include "models/fabric/greedy_order.hpp"

#include <algorithm>
#include <bit>

#include "models/fabric/winner_tree.hpp"

namespace tilesim::fabric {
namespace {

/// Limits that keep the search linear in the number of messages.
constexpr Count candidates_per_choice = 32;
constexpr std::size_t most_receivers_asked = 16;
constexpr int most_postponements = 8;

/// A candidate's score has three digits: its receiver's wait, its sender's load, and its position.
/// Finding the least score then takes no branch, which the processor could not predict.
constexpr Count load_unit = candidates_per_choice;
constexpr Count wait_unit = load_unit * (Count{UINT32_MAX} + 1);
constexpr Count longest_wait = INT64_MAX / wait_unit;

/// The power of two in which the scores count cycles, so that `longest` fits their digits. It is 0
/// unless an exchange moves far more than a tile can hold.
int score_shift_for(Count longest) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(longest / longest_wait)));
}

class GreedySearch {
 public:
  GreedySearch(std::span<const PortUse> uses, std::span<const ReceiverGroup> receiver_sets,
               PortLoads loads, const Floorplan& floorplan, Count cycles_to_beat)
      : m_uses(uses),
        m_cycles_to_beat(cycles_to_beat),
        m_score_shift(score_shift_for(cycles_to_beat)),
        m_loads(std::move(loads)),
        m_ports(floorplan),
        m_queue(static_cast<std::uint32_t>(receiver_sets.size())) {
    for (const Count load : m_loads.send) {
      m_load_scores.push_back(busiest_first(load) * load_unit);
    }
    m_candidates.reserve(uses.size());
    for (const ReceiverGroup receiver_set : receiver_sets) {
      const TileId receiver = uses[receiver_set.front()].receivers.front();
      for (const std::int32_t message : receiver_set) {
        const PortUse& use = uses[message];
        const bool is_multicast = use.receivers.size() > 1;
        m_candidates.push_back({use.sender, use.lender, floorplan.latency(use.sender, receiver),
                                use.cycles, message, is_multicast,
                                is_multicast && use.receivers.size() <= most_receivers_asked});
      }
      m_groups.push_back({std::span(m_candidates).last(receiver_set.size()), receiver});
      enqueue(static_cast<std::uint32_t>(m_groups.size() - 1), 0);
    }
  }

  std::optional<TimedOrder> run() {
    MessageOrder order;
    order.reserve(m_uses.size());
    while (!m_queue.is_empty()) {
      const std::uint32_t number = m_queue.winner();
      Group& group = m_groups[number];
      const bool would_wait = bring_best_to_front(group);
      const Candidate& best = group.unsent.front();
      const PortUse use = use_of(best, group);
      const Count start = m_ports.earliest_start(use);
      if (would_wait && start > group.time && group.postponements < most_postponements) {
        // The senders are still busy, so postpone this group: other messages may fit in the gap.
        ++group.postponements;
        enqueue(number, start);
      } else {
        order.push_back(best.message);
        group.unsent = group.unsent.subspan(1);
        group.postponements = 0;
        enqueue(number, send(use));
        if (least_finish_of(group.receiver) >= m_cycles_to_beat) {
          return std::nullopt;
        }
      }
    }
    return TimedOrder{std::move(order), m_ports.finish()};
  }

 private:
  /// What choosing among messages needs of each. It is small, so that many stay in the cache.
  struct Candidate {
    TileId sender;
    TileId lender;
    Count latency;  ///< To the group's first receiver.
    Count cycles;
    std::int32_t message;
    bool is_multicast;
    bool asks_each_receiver;  ///< In a wide multicast, the first receiver stands for them all.
  };

  /// The messages to one set of receivers.
  struct Group {
    std::span<Candidate> unsent;
    TileId receiver;  ///< The first.
    int postponements = 0;
    Count time = 0;  ///< When it next chooses a message.
  };

  /// A key that puts the busiest port first.
  std::uint32_t busiest_first(Count load) const {
    return static_cast<std::uint32_t>(UINT32_MAX - (load >> m_score_shift));
  }

  void enqueue(std::uint32_t number, Count time) {
    Group& group = m_groups[number];
    group.time = time;
    if (group.unsent.empty()) {
      m_queue.remove(number);
    } else {
      m_queue.set_rank(number, {time, busiest_first(m_loads.receive[index(group.receiver)])});
    }
  }

  PortUse use_of(const Candidate& candidate, const Group& group) const {
    if (candidate.is_multicast) {
      return m_uses[candidate.message];
    }
    return {candidate.sender, candidate.lender, candidate.cycles, {&group.receiver, 1}};
  }

  /// When a message would reach its group's first receiver, if that were free.
  Count landing_of(const Candidate& candidate) const {
    if (candidate.asks_each_receiver) [[unlikely]] {
      return m_ports.earliest_start(m_uses[candidate.message]) + candidate.latency;
    }
    return m_ports.send_free(candidate.sender, candidate.lender) + candidate.latency;
  }

  /// Moves the message that can arrive first to the front. Ties go to the busiest sender, and then
  /// to the first. Returns whether its receivers would wait for it.
  bool bring_best_to_front(const Group& group) const {
    const Count listening = m_ports.receive_free(group.receiver);
    const Count choices = std::min(std::ssize(group.unsent), candidates_per_choice);
    Count best = INT64_MAX;
    for (Count i = 0; i < choices; ++i) {
      const Candidate& candidate = group.unsent[i];
      const Count wait =
          std::clamp<Count>((landing_of(candidate) - listening) >> m_score_shift, 0, longest_wait);
      best = std::min(best, wait * wait_unit + m_load_scores[index(candidate.sender)] + i);
    }
    std::swap(group.unsent.front(), group.unsent[best % load_unit]);
    return best >= wait_unit;
  }

  /// A receiver's last word arrives no sooner than this, whatever order is chosen from now on.
  Count least_finish_of(TileId receiver) const {
    return checked_sum(m_ports.receive_free(receiver), m_loads.receive[index(receiver)]);
  }

  Count send(const PortUse& use) {
    const Count load = m_loads.send[index(use.sender)] -= use.cycles;
    m_load_scores[index(use.sender)] = busiest_first(load) * load_unit;
    for (const TileId receiver : use.receivers) {
      m_loads.receive[index(receiver)] -= use.cycles;
    }
    return m_ports.send(use);
  }

  std::span<const PortUse> m_uses;
  Count m_cycles_to_beat;
  int m_score_shift;
  PortLoads m_loads;
  std::vector<Count> m_load_scores;  ///< For each sender, the middle digit of the score.
  Ports m_ports;
  std::vector<Candidate> m_candidates;  ///< Group by group.
  std::vector<Group> m_groups;
  WinnerTree m_queue;
};

}  // namespace

std::optional<TimedOrder> greedy_order(std::span<const PortUse> uses,
                                       std::span<const ReceiverGroup> receiver_sets,
                                       PortLoads loads, const Floorplan& floorplan,
                                       Count cycles_to_beat) {
  return GreedySearch(uses, receiver_sets, std::move(loads), floorplan, cycles_to_beat).run();
}

}  // namespace tilesim::fabric
