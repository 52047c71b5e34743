#pragma once

#include <span>
#include <vector>

#include "models/tensor/box.hpp"

namespace tilesim {

/// A spatial index that finds the boxes which intersect a given one. It is a bounding interval
/// hierarchy: each node divides its boxes in two along one axis.
class BoxIndex {
 public:
  /// The boxes all have the same rank. The index keeps its own copy of them.
  explicit BoxIndex(std::span<const Box* const> boxes);

  /// Replaces `found` with the boxes that intersect `box`, as positions in the constructor's list,
  /// in no particular order.
  void find(const Box& box, std::vector<Count>& found) const;

 private:
  struct Member {
    Count position = 0;  ///< In the constructor's list.
    Interval side{};     ///< Along the axis on which its node is being split.
  };

  struct Node {
    Interval members;       ///< In `m_members`.
    Count upper_child = 0;  ///< 0 in a leaf. The lower child directly follows its parent.
    std::size_t axis = 0;
    Count lower_end = 0;    ///< Along the axis, no box of the lower child ends later.
    Count upper_begin = 0;  ///< No box of the upper child begins sooner.
  };

  void build(Interval members, std::span<const Box* const> boxes);
  static std::size_t best_axis(std::span<const Member> members, std::span<const Box* const> boxes);
  static Count split(std::span<Member> members);
  void collect(const Node* node, std::span<const Interval> box, std::vector<Count>& found) const;

  std::vector<Member> m_members;
  std::vector<Node> m_nodes;
  std::vector<Interval> m_sides;  ///< By member, and then by axis.
};

}  // namespace tilesim
