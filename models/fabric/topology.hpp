#pragma once

#include <map>
#include <memory>
#include <vector>

#include "models/machine/machine.hpp"

namespace tilesim {

/// Which chips are linked. They are numbered along a path, so that a ring of replicas is one of
/// neighbours. A ladder is that path folded in two, and a torus is it laid in rows, to and fro.
class ChipGraph {
 public:
  ChipGraph(Topology topology, Count chips);
  ~ChipGraph();

  /// A shortest path, both ends included.
  std::vector<Count> route(Count from, Count to) const;

 private:
  struct Links;

  std::unique_ptr<Links> m_links;                                ///< Null if every pair is linked.
  mutable std::map<Count, std::vector<std::size_t>> m_previous;  ///< By start, then by chip.
};

}  // namespace tilesim
