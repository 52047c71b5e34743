#include "models/fabric/topology.hpp"

#include <algorithm>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>

namespace tilesim::fabric {

struct ChipGraph::Links {
  explicit Links(Count chips) : graph(chips) {}

  void join(Count a, Count b) {
    if (a != b) {
      boost::add_edge(a, b, graph);
    }
  }

  /// Links the chips as a torus that is as nearly square as their number allows.
  void join_as_torus(Count chips) {
    Count rows = 1;
    for (Count side = 2; side * side <= chips; ++side) {
      rows = chips % side == 0 ? side : rows;
    }
    const Count columns = chips / rows;
    const auto chip_at = [&](Count row, Count column) {
      return row * columns + (row % 2 == 0 ? column : columns - 1 - column);
    };
    for (Count row = 0; row < rows; ++row) {
      join(chip_at(row, 0), chip_at(row, columns - 1));
      for (Count column = 0; column < columns; ++column) {
        join(chip_at(row, column), chip_at((row + 1) % rows, column));
      }
    }
  }

  boost::adjacency_list<boost::setS, boost::vecS, boost::undirectedS> graph;
};

ChipGraph::ChipGraph(Topology topology, Count chips) : m_topology(topology), m_chips(chips) {
  if (topology == Topology::Full || topology == Topology::Ladder) {
    return;
  }
  m_links = std::make_unique<Links>(chips);
  for (Count chip = 1; chip < chips; ++chip) {
    m_links->join(chip - 1, chip);
  }
  if (topology == Topology::Torus) {
    m_links->join_as_torus(chips);
  } else {
    m_links->join(0, chips - 1);
  }
}

ChipGraph::~ChipGraph() = default;

bool ChipGraph::is_rung(Count one, Count other) const {
  return m_topology == Topology::Ladder && one + other == m_chips - 1;
}

Count ChipGraph::card_of(Count chip) const {
  return m_topology == Topology::Ladder ? std::min(chip, m_chips - 1 - chip) : 0;
}

std::vector<Count> ChipGraph::ladder_route(Count from, Count to) const {
  const bool goes_down = card_of(from) > card_of(to);
  const Count lower = goes_down ? to : from;
  const Count upper = goes_down ? from : to;
  // With an odd count, the last card has one chip, which ends both rails.
  const bool ends_both_rails = 2 * upper == m_chips - 1;
  const bool changes_side =
      !ends_both_rails && (lower == card_of(lower)) != (upper == card_of(upper));
  std::vector<Count> path{lower};
  if (changes_side) {
    path.push_back(m_chips - 1 - lower);
  }
  while (path.back() != upper) {
    path.push_back(path.back() + (upper > path.back() ? 1 : -1));
  }
  if (goes_down) {
    std::ranges::reverse(path);
  }
  return path;
}

std::vector<Count> ChipGraph::route(Count from, Count to) const {
  if (m_topology == Topology::Ladder) {
    return ladder_route(from, to);
  }
  if (!m_links || boost::edge(from, to, m_links->graph).second) {
    return {from, to};
  }
  std::vector<std::size_t>& previous = m_previous[from];
  if (previous.empty()) {
    previous.resize(boost::num_vertices(m_links->graph));
    const auto recorder = boost::record_predecessors(previous.data(), boost::on_tree_edge());
    boost::breadth_first_search(m_links->graph, from,
                                boost::visitor(boost::make_bfs_visitor(recorder)));
  }
  std::vector<Count> path{to};
  while (path.back() != from) {
    path.push_back(static_cast<Count>(previous[path.back()]));
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace tilesim::fabric
