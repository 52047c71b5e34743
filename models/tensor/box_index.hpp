#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/tensor/box.hpp"

namespace tilesim {

/// A spatial index that finds the boxes which intersect a given one. It is a bounding interval
/// hierarchy: each node divides its boxes in two along one axis.
class BoxIndex {
 public:
  /// Indexes the box of each item. The boxes all have the same rank, and the index copies them.
  template <class Items, class BoxOf>
  BoxIndex(const Items& items, const BoxOf& box_of) {
    for (const auto& item : items) {
      add(std::invoke(box_of, item));
    }
    arrange();
  }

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

  std::span<const Interval> box_at(Count place) const {
    return std::span(m_sides).subspan(place * m_rank, m_rank);
  }

  void add(const Box& box);
  void arrange();
  void build(Interval members);
  std::size_t best_axis(std::span<const Member> members) const;
  static Count split(std::span<Member> members);
  void collect(const Node* node, std::span<const Interval> box, std::vector<Count>& found) const;

  std::vector<Member> m_members;
  std::vector<Node> m_nodes;
  std::size_t m_rank = 0;
  /// The boxes, end to end. They are in the order of adding at first, and then in the members'.
  std::vector<Interval> m_sides;
};

}  // namespace tilesim
