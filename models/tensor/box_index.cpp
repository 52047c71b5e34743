#include "models/tensor/box_index.hpp"

#include <numeric>

namespace tilesim {
namespace {

constexpr Count boxes_per_leaf = 8;

Interval hull(Interval a, Interval b) {
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

}  // namespace

BoxIndex::BoxIndex(std::vector<Box> boxes) : m_boxes(std::move(boxes)), m_order(m_boxes.size()) {
  std::iota(m_order.begin(), m_order.end(), 0);
  if (!m_boxes.empty()) {
    build({0, std::ssize(m_boxes)});
  }
}

void BoxIndex::build(Interval members) {
  Box bounds = m_boxes[m_order[members.begin]];
  for (Count i = members.begin + 1; i < members.end; ++i) {
    std::ranges::transform(bounds, m_boxes[m_order[i]], bounds.begin(), hull);
  }
  const std::size_t node = m_nodes.size();
  m_nodes.push_back({bounds, members});
  if (members.size() <= boxes_per_leaf || bounds.empty()) {
    return;
  }
  const std::size_t axis = best_axis(members);
  const Count middle = members.begin + members.size() / 2;
  std::nth_element(m_order.begin() + members.begin, m_order.begin() + middle,
                   m_order.begin() + members.end,
                   [&](Count a, Count b) { return m_boxes[a][axis] < m_boxes[b][axis]; });
  build({members.begin, middle});
  m_nodes[node].second_child = std::ssize(m_nodes);
  build({middle, members.end});
}

/// The axis on which to split the newest node: the one along which its boxes overlap least.
std::size_t BoxIndex::best_axis(Interval members) const {
  const Box& bounds = m_nodes.back().bounds;
  PerAxis<double> cover(bounds.size(), 0.0);
  for (Count i = members.begin; i < members.end; ++i) {
    for (std::size_t axis = 0; axis < bounds.size(); ++axis) {
      cover[axis] += static_cast<double>(m_boxes[m_order[i]][axis].size());
    }
  }
  for (std::size_t axis = 0; axis < bounds.size(); ++axis) {
    cover[axis] /= static_cast<double>(bounds[axis].size());
  }
  return std::ranges::min_element(cover) - cover.begin();
}

void BoxIndex::collect(Count node, const Box& box, std::vector<Count>& found) const {
  const Node& here = m_nodes[node];
  if (!intersects(here.bounds, box)) {
    return;
  }
  if (here.second_child != 0) {
    collect(node + 1, box, found);
    collect(here.second_child, box, found);
    return;
  }
  for (Count i = here.members.begin; i < here.members.end; ++i) {
    if (intersects(m_boxes[m_order[i]], box)) {
      found.push_back(m_order[i]);
    }
  }
}

std::vector<Count> BoxIndex::meeting(const Box& box) const {
  std::vector<Count> found;
  if (!m_nodes.empty()) {
    collect(0, box, found);
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace tilesim
