#pragma once

#include <vector>

#include <boost/container/static_vector.hpp>

#include "models/tensor/box.hpp"

namespace tilesim {

/// How an index along one axis moves the address. A blocked axis is split into (outer, inner):
/// `block` neighbours lie `step` apart, and whole blocks lie `block_step` apart.
struct Stride {
  Count step = 0;
  Count block = 0;  ///< 0 if the axis is not blocked.
  Count block_step = 0;

  /// A blocked axis, or a plain one if the side has only one block or the blocks one element.
  static Stride in_blocks(Count step, Count block, Count block_step, Interval side) {
    if (side.size() == block) {
      return {step};
    }
    return block == 1 ? Stride{block_step} : Stride{step, block, block_step};
  }

  bool blocked() const { return block != 0; }

  /// The offset, from the start of its piece, of the element at `position` along this axis.
  Count distance(Count position) const {
    return blocked() ? position / block * block_step + position % block * step : position * step;
  }
  auto operator<=>(const Stride&) const = default;
};

/// A box of a tensor, and where its elements lie in one buffer. A blocked axis holds whole blocks
/// only: a ragged end is a piece of its own.
struct Piece {
  Box box;
  Count buffer = 0;
  Count offset = 0;  ///< The offset of the box's first element.
  PerAxis<Stride> strides;

  /// The address of the first element of `part`, a box inside this one.
  Count offset_of(const Box& part) const;
  bool operator==(const Piece&) const = default;
};

/// The part of a piece that lies inside `box`. It is several pieces if the box cuts through blocks.
std::vector<Piece> clip(const Piece& piece, const Box& box);

/// The same, along one axis. There may be a head, whole blocks and a tail.
boost::container::static_vector<Piece, 3> clip(const Piece& piece, std::size_t axis, Interval side);

/// One loop of the nest that visits a piece: an axis, or half of a blocked one.
struct Level {
  std::size_t axis = 0;
  Count count = 0;
  Count index_step = 0;
  Count stride = 0;
  bool outer = false;
};

/// A piece's loops of more than one iteration, slowest in memory first.
PerAxis<Level> levels_of(const Piece& piece);

/// The piece without gaps, from `offset` on, with its elements in the same order.
Piece compacted(const Piece& piece, Count offset);

/// Cuts a piece that has no gaps by ranges of addresses. The piece must outlive this.
class AddressedPiece {
 public:
  explicit AddressedPiece(const Piece& piece);

  /// Appends the parts of the piece whose addresses lie in `addresses`.
  void add_parts(Interval addresses, std::vector<Piece>& parts) const;

 private:
  const Piece& m_piece;
  PerAxis<Level> m_levels;
  Count m_elements;
};

}  // namespace tilesim
