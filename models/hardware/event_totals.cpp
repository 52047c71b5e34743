#include "models/hardware/event_totals.hpp"

#include <map>

#include "models/fabric/link_network.hpp"
#include "models/hardware/chip_context.hpp"

namespace tilesim::hardware {
namespace {

/// Counts the links that transfers cross. Replicas lie at different places in the network, so this
/// is the one count in which they differ.
class HopCounter {
 public:
  HopCounter(const Machine& machine, Count chips_per_replica, Count replicas)
      : m_network(machine), m_chips_per_replica(chips_per_replica), m_replicas(replicas) {}

  /// What one run of a transfer sends from a chip of every replica, times the links on its way.
  Bytes hop_bytes(Count chip, const Transfer& transfer) {
    const auto [known, is_new] = m_of_transfer.try_emplace({chip, &transfer});
    for (std::size_t i = 0; is_new && i < transfer.movements.size(); ++i) {
      if (const Movement& movement = transfer.movements[i]; movement.direction == Direction::Out) {
        known->second += movement.payload() * hops_of_all_replicas(chip, movement.peer);
      }
    }
    return known->second;
  }

 private:
  Count hops_of_all_replicas(Count chip, const Peer& peer) {
    Count hops = 0;
    for (Count replica = 0; replica < m_replicas; ++replica) {
      const ChipAddress sender{replica, chip, m_chips_per_replica};
      const std::pair way(sender.number(), sender.number_of(peer));
      const auto [known, is_new] = m_of_way.try_emplace(way);
      if (is_new) {
        known->second = std::ssize(m_network.route(way.first, way.second, {}).hops);
      }
      hops += known->second;
    }
    return hops;
  }

  fabric::LinkNetwork m_network;
  Count m_chips_per_replica;
  Count m_replicas;
  std::map<std::pair<Count, const Transfer*>, Bytes> m_of_transfer;
  std::map<std::pair<Count, Count>, Count> m_of_way;
};

void add_to_owner(Profile& profile, OwnerId owner, const Counters& events) {
  if (owner == no_owner) {
    return;
  }
  if (index(owner) >= std::ssize(profile.owner_counters)) {
    profile.owner_counters.resize(index(owner) + 1);
  }
  profile.owner_counters[index(owner)].add(events);
}

}  // namespace

void total_events(Profile& profile, const std::deque<LoadedProgram>& programs, Count replicas,
                  const Machine& machine) {
  HopCounter hops(machine, std::ssize(programs), replicas);
  auto measured = profile.statements.begin();
  auto varying = profile.varying_counters.begin();
  for (Count chip = 0; chip < std::ssize(programs); ++chip) {
    const Program& program = programs[chip].program;
    Counters& of_chip = profile.chip_counters.emplace_back();
    for (std::size_t i = 0; i < program.statements.size(); ++i) {
      const DecodedAction& action = *programs[chip].statements[i].action;
      const Count runs = measured++->runs;
      Counters events;
      if (action.work_varies) {
        events.add(*varying++, replicas);
      } else {
        events.add(action.counters, checked_product(runs, replicas));
      }
      if (action.kind == StatementKind::LinkTransfer) {
        const auto& transfer = std::get<Transfer>(program[program.statements[i].action].content);
        events.link_hop_bytes = hops.hop_bytes(chip, transfer) * runs;
      }
      of_chip.add(events);
      add_to_owner(profile, program.statements[i].owner, events);
    }
    profile.counters.add(of_chip);
  }
}

}  // namespace tilesim::hardware
