#include "models/tensor/box_index.hpp"

namespace tilesim {
namespace {

constexpr Count boxes_per_leaf = 4;

/// So many of a node's boxes decide on which axis it is split.
constexpr std::size_t boxes_sampled = 8;

Interval hull(Interval a, Interval b) {
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

}  // namespace

void BoxIndex::add(const Box& box) {
  m_rank = box.size();
  m_members.push_back({std::ssize(m_members)});
  std::ranges::copy(box, std::back_inserter(m_sides));
}

/// Builds the tree, and then puts the boxes of each leaf next to each other.
void BoxIndex::arrange() {
  build({0, std::ssize(m_members)});
  std::vector<Interval> sides(m_sides.size());
  auto next = sides.begin();
  for (const Member& member : m_members) {
    next = std::ranges::copy(box_at(member.position), next).out;
  }
  m_sides = std::move(sides);
}

void BoxIndex::build(Interval members) {
  const std::size_t node = m_nodes.size();
  m_nodes.push_back({members});
  if (members.size() <= boxes_per_leaf || m_rank == 0) {
    return;
  }
  const std::span<Member> own = std::span(m_members).subspan(members.begin, members.size());
  const std::size_t axis = best_axis(own);
  for (Member& member : own) {
    member.side = box_at(member.position)[axis];
  }
  const Count lower = split(own);
  const auto end_of = [](const Member& member) { return member.side.end; };
  m_nodes[node].axis = axis;
  m_nodes[node].lower_end = std::ranges::max(own.first(lower), {}, end_of).side.end;
  m_nodes[node].upper_begin = std::ranges::min(own.subspan(lower), {}, &Member::side).side.begin;
  build({members.begin, members.begin + lower});
  m_nodes[node].upper_child = std::ssize(m_nodes);
  build({members.begin + lower, members.end});
}

/// The axis along which the boxes overlap least.
std::size_t BoxIndex::best_axis(std::span<const Member> members) const {
  Box bounds(m_rank);
  std::ranges::copy(box_at(members.front().position), bounds.begin());
  PerAxis<double> cover(bounds.size());
  const std::size_t samples = std::min(boxes_sampled, members.size());
  for (std::size_t sample = 0; sample < samples; ++sample) {
    // Quadratic steps, since even ones could keep in step with a regular layout and miss an axis.
    const std::size_t member =
        (sample * members.size() / samples + sample * sample) % members.size();
    const std::span<const Interval> box = box_at(members[member].position);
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

/// Moves the members that begin sooner to the front, and returns how many those are. Members that
/// begin together stay together, unless that leaves the two sides very unequal.
Count BoxIndex::split(std::span<Member> members) {
  constexpr Count least_share = 8;
  const auto begin_of = [](const Member& member) { return member.side.begin; };
  const Count half = std::ssize(members) / 2;
  std::ranges::nth_element(members, members.begin() + half, {}, begin_of);
  const Count median = members[half].side.begin;
  const auto is_sooner = [&](Count begin) { return begin < median; };
  const auto is_median = [&](Count begin) { return begin == median; };
  const Count before =
      half - std::ssize(std::ranges::partition(members.first(half), is_sooner, begin_of));
  const Count later =
      std::ssize(std::ranges::partition(members.subspan(half), is_median, begin_of));
  if (std::max(before, later) * least_share < std::ssize(members)) {
    return half;
  }
  return before > later ? before : std::ssize(members) - later;
}

void BoxIndex::collect(const Node* node, std::span<const Interval> box,
                       std::vector<Count>& found) const {
  while (node->upper_child != 0) {
    const bool meets_lower = box[node->axis].begin < node->lower_end;
    const bool meets_upper = box[node->axis].end > node->upper_begin;
    if (meets_lower && meets_upper) {
      collect(node + 1, box, found);
    } else if (!meets_lower && !meets_upper) {
      return;
    }
    node = meets_upper ? &m_nodes[node->upper_child] : node + 1;
  }
  for (Count i = node->members.begin; i < node->members.end; ++i) {
    if (intersects(box, box_at(i))) {
      found.push_back(m_members[i].position);
    }
  }
}

void BoxIndex::find(const Box& box, std::vector<Count>& found) const {
  found.clear();
  collect(m_nodes.data(), box, found);
}

}  // namespace tilesim
