#pragma once

#include <map>
#include <memory>
#include <vector>

#include "models/machine/machine.hpp"

namespace tilesim::fabric {

/// The graph of links between chips, for finding routes. Chips are numbered along a path, so that
/// consecutive replicas are neighbours. A ladder folds that path in two, and a torus snakes it
/// through rows.
class ChipGraph {
 public:
  ChipGraph(Topology topology, Count chips);
  ~ChipGraph();

  /// A shortest path, both ends included.
  std::vector<Count> route(Count from, Count to) const;

 private:
  struct Links;

  std::unique_ptr<Links> m_links;  ///< Null if every pair is linked.
  /// Cached shortest paths: by start and then by chip, the chip before it.
  mutable std::map<Count, std::vector<std::size_t>> m_previous;
};

}  // namespace tilesim::fabric
