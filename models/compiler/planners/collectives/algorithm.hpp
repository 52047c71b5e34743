#pragma once

#include <vector>

#include "models/compiler/ops/collective.hpp"
#include "models/machine/machine.hpp"
#include "models/tensor/interval.hpp"

/// The collectives. Each is made of reduce-scatters and all-gathers, which pass shards between the
/// members of a replica group in rounds.
namespace tilesim::compiler::collectives {

/// A chain of messages. In each of its rounds, every member sends one shard to the member that is
/// `offset` places on round the ring.
struct Lane {
  /// A ring pair sends half of each shard in each direction.
  enum class Part : std::uint8_t { Whole, FirstHalf, SecondHalf };

  Count offset = 0;
  Count rounds = 0;
  Part part = Part::Whole;

  /// Which of the tiles that hold a shard use the lane.
  Interval tiles_among(Count tiles) const;
};

/// Rounds that differ only in the rows that they move. All lanes end together, so a lane takes part
/// if it has at least `left` rounds.
struct Rounds {
  Count times = 0;
  Count left = 0;  ///< Before the first of them.

  bool are_last() const { return left == 1; }
};

/// One reduce-scatter or all-gather.
struct Phase {
  bool reduces = false;
  ReplicaGroup group;
  CollectiveMethod method{};
  std::vector<Lane> lanes;
  Count shards_per_row = 1;  ///< More than 1 within a link domain, if other domains take part.
  bool crosses_domains = false;

  const char* name() const;
  std::vector<Rounds> rounds() const;
};

std::vector<Lane> lanes_of(CollectiveMethod method, Count members);

/// The phases of a collective whose members each end or begin with so many bytes. There are none if
/// each replica can work alone.
std::vector<Phase> phases_of(const CollectiveAttributes& collective, Bytes shard,
                             const Machine& machine, Count chips_per_replica);

}  // namespace tilesim::compiler::collectives
