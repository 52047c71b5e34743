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

ChipGraph::ChipGraph(Topology topology, Count chips) {
  if (topology == Topology::Full) {
    return;
  }
  m_links = std::make_unique<Links>(chips);
  for (Count chip = 1; chip < chips; ++chip) {
    m_links->join(chip - 1, chip);
  }
  if (topology == Topology::Torus) {
    m_links->join_as_torus(chips);
    return;
  }
  const Count rungs = topology == Topology::Ladder ? chips / 2 : 1;
  for (Count chip = 0; chip < rungs; ++chip) {
    m_links->join(chip, chips - 1 - chip);
  }
}

ChipGraph::~ChipGraph() = default;

std::vector<Count> ChipGraph::route(Count from, Count to) const {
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
