#pragma once

#include <span>
#include <vector>

#include "models/tensor/box.hpp"

namespace tilesim {

/// A spatial index that finds the boxes which intersect a given one, through a tree of bounding
/// boxes.
class BoxIndex {
 public:
  /// The boxes all have the same rank. The index keeps its own copy of them.
  explicit BoxIndex(std::span<const Box* const> boxes);

  /// Replaces `found` with the boxes that intersect `box`, as positions in the constructor's list,
  /// in no particular order.
  void find(const Box& box, std::vector<Count>& found) const;

 private:
  /// A box during building, with its start along the axis on which its node is being split.
  struct Member {
    Count start = 0;
    Count position = 0;
  };

  /// Each node is followed by its descendants. A leaf is one box.
  struct Node {
    Count after = 0;     ///< The first node that is not a descendant.
    Count position = 0;  ///< Of a leaf's box.
  };

  std::span<Interval> bounds_of(Count node) { return {m_bounds.data() + node * m_rank, m_rank}; }
  void build(std::span<Member> members, std::span<const Box* const> boxes);
  static std::size_t best_axis(std::span<const Member> members, std::span<const Box* const> boxes);

  std::size_t m_rank = 0;
  std::vector<Node> m_nodes;
  std::vector<Interval> m_bounds;  ///< By node, and then by axis.
};

}  // namespace tilesim
