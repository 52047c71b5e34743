#include "models/tensor/box_index.hpp"

namespace tilesim {
namespace {

/// A node with no more boxes than this has them all as its children.
constexpr std::size_t most_leaves = 6;

/// So many of a node's boxes decide on which axis it is split.
constexpr std::size_t boxes_sampled = 16;

Interval hull(Interval a, Interval b) {
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

}  // namespace

BoxIndex::BoxIndex(std::span<const Box* const> boxes) {
  if (boxes.empty()) {
    return;
  }
  m_rank = boxes.front()->size();
  std::vector<Member> members(boxes.size());
  for (Count position = 0; position < std::ssize(boxes); ++position) {
    members[position].position = position;
  }
  m_nodes.reserve(2 * boxes.size());
  m_bounds.reserve(m_nodes.capacity() * m_rank);
  build(members, boxes);
}

void BoxIndex::build(std::span<Member> members, std::span<const Box* const> boxes) {
  const Count node = std::ssize(m_nodes);
  m_nodes.push_back({.position = members.front().position});
  for (const Interval side : *boxes[members.front().position]) {
    m_bounds.push_back(side);
  }
  const auto add_child = [&](std::span<Member> own) {
    const Count child = std::ssize(m_nodes);
    build(own, boxes);
    std::ranges::transform(bounds_of(node), bounds_of(child), bounds_of(node).begin(), hull);
  };
  if (members.size() > most_leaves && m_rank > 0) {
    const std::size_t axis = best_axis(members, boxes);
    for (Member& member : members) {
      member.start = (*boxes[member.position])[axis].begin;
    }
    const std::span<Member> lower = members.first(members.size() / 2);
    std::ranges::nth_element(members, lower.end(), {}, &Member::start);
    add_child(lower);
    add_child(members.subspan(lower.size()));
  } else if (members.size() > 1) {
    for (Member& member : members) {
      add_child({&member, 1});
    }
  }
  m_nodes[node].after = std::ssize(m_nodes);
}

/// The axis along which the boxes overlap least.
std::size_t BoxIndex::best_axis(std::span<const Member> members,
                                std::span<const Box* const> boxes) {
  Box bounds = *boxes[members.front().position];
  PerAxis<double> cover(bounds.size());
  const std::size_t samples = std::min(boxes_sampled, members.size());
  for (std::size_t sample = 0; sample < samples; ++sample) {
    // Quadratic steps, since even ones could keep in step with a regular layout and miss an axis.
    const std::size_t member = (sample * members.size() / samples + sample * sample) % members.size();
    const Box& box = *boxes[members[member].position];
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      bounds[axis] = hull(bounds[axis], box[axis]);
      cover[axis] += static_cast<double>(box[axis].size());
    }
  }
  for (std::size_t axis = 0; axis < bounds.size(); ++axis) {
    cover[axis] /= static_cast<double>(bounds[axis].size());
  }
  return std::ranges::min_element(cover) - cover.begin();
}

void BoxIndex::find(const Box& box, std::vector<Count>& found) const {
  found.clear();
  const std::span<const Interval> sides = box;
  for (Count node = 0; node < std::ssize(m_nodes);) {
    if (!intersects(sides, {m_bounds.data() + node * m_rank, m_rank})) {
      node = m_nodes[node].after;
      continue;
    }
    if (m_nodes[node].after == node + 1) {
      found.push_back(m_nodes[node].position);
    }
    ++node;
  }
}

}  // namespace tilesim
