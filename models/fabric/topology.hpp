#pragma once

#include <map>
#include <memory>
#include <vector>

#include "models/machine/machine.hpp"

namespace tilesim::fabric {

/// The graph of links between the chips of one link domain, for finding routes. Chips are numbered
/// along a path, so that consecutive replicas are neighbours. A torus snakes that path through
/// rows. A ladder folds it in two: chips i and n - 1 - i share card i and are joined by a rung, and
/// rails join each chip to the like chip of the next card.
class ChipGraph {
 public:
  ChipGraph(Topology topology, Count chips);
  ~ChipGraph();

  /// A shortest path, both ends included. On a ladder it takes any rung on the lower card.
  std::vector<Count> route(Count from, Count to) const;

  bool is_rung(Count one, Count other) const;
  /// A chip's card on a ladder. Other topologies have no cards, so it is then 0.
  Count card_of(Count chip) const;

 private:
  struct Links;

  std::vector<Count> ladder_route(Count from, Count to) const;

  Topology m_topology;
  Count m_chips;
  std::unique_ptr<Links> m_links;  ///< Null unless the topology is a ring or a torus.
  /// Cached shortest paths. For each start and each chip, it holds the previous chip on the path.
  mutable std::map<Count, std::vector<std::size_t>> m_previous;
};

}  // namespace tilesim::fabric
