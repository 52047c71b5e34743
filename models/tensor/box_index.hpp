#pragma once

#include <vector>

#include "models/tensor/box.hpp"

namespace tilesim {

/// Finds the boxes that meet a given one, through a tree of bounding boxes.
class BoxIndex {
 public:
  explicit BoxIndex(std::vector<Box> boxes);

  /// Positions in the constructor's list, ascending.
  std::vector<Count> meeting(const Box& box) const;

 private:
  struct Node {
    Box bounds;
    Interval members;        ///< In m_order.
    Count second_child = 0;  ///< The first follows its parent. 0 in a leaf.
  };

  void build(Interval members);
  std::size_t best_axis(Interval members) const;
  void collect(Count node, const Box& box, std::vector<Count>& found) const;

  std::vector<Box> m_boxes;
  std::vector<Count> m_order;
  std::vector<Node> m_nodes;
};

}  // namespace tilesim
