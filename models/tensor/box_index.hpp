#pragma once

#include <vector>

#include "models/tensor/box.hpp"

namespace tilesim {

/// A spatial index that finds the boxes which intersect a given one, through a tree of bounding
/// boxes.
class BoxIndex {
 public:
  explicit BoxIndex(std::vector<Box> boxes);

  /// The boxes that intersect `box`, as ascending indices into the constructor's list.
  std::vector<Count> meeting(const Box& box) const;

 private:
  struct Node {
    Box bounds;
    Interval members;        ///< In m_order.
    Count second_child = 0;  ///< 0 in a leaf. The first child directly follows its parent.
  };

  void build(Interval members);
  std::size_t best_axis(Interval members) const;
  void collect(Count node, const Box& box, std::vector<Count>& found) const;

  std::vector<Box> m_boxes;
  std::vector<Count> m_order;
  std::vector<Node> m_nodes;
};

}  // namespace tilesim
