#include "models/compiler/planners/collectives/algorithm.hpp"

#include <numeric>

namespace tilesim::compiler::collectives {
namespace {

/// PopLibs 1.4's rule, by the size of a phase's input. Meeting in the middle has half the rounds,
/// but one of them leaves a direction idle, which matters only for large tensors on short rings.
bool prefers_middle(const Phase& phase, Bytes input) {
  struct Limit {
    Count most_members;
    Count reducing_bytes;
  };
  constexpr std::array limits{Limit{4, 1'245'184}, Limit{8, 4'980'736}, Limit{16, 39'845'888}};
  const auto* limit = std::ranges::lower_bound(limits, phase.group.size, {}, &Limit::most_members);
  return limit == limits.end() || input.count() < limit->reducing_bytes / (phase.reduces ? 1 : 2);
}

CollectiveMethod automatic_method(const Phase& phase, Bytes shard, Topology topology,
                                  Count chips_per_replica) {
  using enum CollectiveMethod;
  if (topology == Topology::Full) {
    return Direct;
  }
  if (chips_per_replica > 1 && topology != Topology::Ring) {
    return topology == Topology::Torus ? MeetInMiddle : Ring;
  }
  if (phase.group.size <= 2) {
    return Ring;
  }
  const Bytes row = shard * phase.shards_per_row;
  return prefers_middle(phase, phase.reduces ? row * phase.group.size : row) ? MeetInMiddle
                                                                             : RingPair;
}

/// The members in each of the equal parts into which link domains cut every group. It is 1 if they
/// cannot be cut so that each part stays within a domain.
Count members_per_domain(const CollectiveAttributes& collective, const Machine& machine,
                         Count chips_per_replica) {
  const Count spacing = collective.group.stride * chips_per_replica;
  const Count domain = machine.link.domain_chips;
  if (collective.replicas * chips_per_replica <= domain) {
    return collective.group.size;
  }
  return domain % spacing == 0 ? std::gcd(domain / spacing, collective.group.size) : 1;
}

/// The phases of a reduce-scatter, without their methods. An all-gather has them in reverse.
std::vector<Phase> levels_of(ReplicaGroup group, Count per_domain) {
  const Count domains = group.size / per_domain;
  std::vector<Phase> levels{
      {.group = {group.stride, per_domain}, .lanes = {}, .shards_per_row = domains}};
  if (domains > 1) {
    levels.push_back(
        {.group = {group.stride * per_domain, domains}, .lanes = {}, .crosses_domains = true});
  }
  return levels;
}

}  // namespace

Interval Lane::tiles_among(Count tiles) const {
  const Count middle = ceil_div(tiles, 2);
  return {part == Part::SecondHalf ? middle : 0, part == Part::FirstHalf ? middle : tiles};
}

const char* Phase::name() const {
  if (crosses_domains) {
    return "between_domains";
  }
  return reduces ? "reduce_scatter" : "all_gather";
}

std::vector<Rounds> Phase::rounds() const {
  const Count longest = lanes.front().rounds;
  const Count shortest = lanes.back().rounds;
  std::vector<Rounds> all{{.times = longest - shortest, .left = longest},
                          {.times = shortest - 1, .left = shortest},
                          {.times = 1, .left = 1}};
  std::erase_if(all, [](const Rounds& rounds) { return rounds.times == 0; });
  return all;
}

std::vector<Lane> lanes_of(CollectiveMethod method, Count members) {
  const Count others = members - 1;
  std::vector<Lane> lanes;
  if (method == CollectiveMethod::Direct) {
    for (Count offset = 1; offset <= others; ++offset) {
      lanes.push_back({.offset = offset, .rounds = 1});
    }
  } else if (method == CollectiveMethod::RingPair) {
    lanes = {{.offset = 1, .rounds = others, .part = Lane::Part::FirstHalf},
             {.offset = -1, .rounds = others, .part = Lane::Part::SecondHalf}};
  } else if (method == CollectiveMethod::MeetInMiddle && others > 1) {
    lanes = {{.offset = 1, .rounds = ceil_div(others, 2)}, {.offset = -1, .rounds = others / 2}};
  } else {
    lanes = {{.offset = 1, .rounds = others}};
  }
  return lanes;
}

std::vector<Phase> phases_of(const CollectiveAttributes& collective, Bytes shard,
                             const Machine& machine, Count chips_per_replica) {
  if (collective.is_local || collective.group.size == 1) {
    return {};
  }
  const Count per_domain = members_per_domain(collective, machine, chips_per_replica);
  const std::vector<Phase> levels =
      levels_of(collective.group, per_domain > 1 ? per_domain : collective.group.size);
  // Sent direct, most of such a group's data would pass the gateways. A ring's seldom do.
  const bool is_cut_unevenly =
      per_domain == 1 && collective.group.stride * chips_per_replica < machine.link.domain_chips;
  const Topology topology = is_cut_unevenly ? Topology::Ring : machine.link.topology;
  std::vector<Phase> phases;
  if (collective.reduces()) {
    phases = levels;
    std::ranges::for_each(phases, [](Phase& phase) { phase.reduces = true; });
  }
  if (collective.gathers()) {
    phases.insert(phases.end(), levels.rbegin(), levels.rend());
  }
  for (Phase& phase : phases) {
    phase.method = collective.method == CollectiveMethod::Auto
                       ? automatic_method(phase, shard, topology, chips_per_replica)
                       : collective.method;
    phase.lanes = lanes_of(phase.method, phase.group.size);
  }
  return phases;
}

}  // namespace tilesim::compiler::collectives
