#pragma once

#include "models/compiler/builder/slices.hpp"
#include "models/compiler/planners/dense/choice.hpp"

namespace tilesim::compiler::dense {

/// A block of a product's work, in elements. Depth and columns are padded to whole grains.
using Brick = PerProductAxis<Interval>;

/// An operand's layout, in the element order that the vertices read.
struct Operand {
  Layout layout;  ///< Its axes are [groups, rows or columns, depth].
  /// The slices of each round. There is only one entry if all rounds use the same.
  std::vector<std::vector<Slice>> slices;

  std::span<const Slice> slices_of(Count round) const {
    return slices[slices.size() == 1 ? 0 : round];
  }
};

/// Assigns each tile its brick of a product in each round, and lays out the operands to match.
/// Tiles are numbered with the column split fastest, so that the two tiles on a bus share their
/// streamed slice.
class Tiling {
 public:
  Tiling(const Product& product, const Choice& choice, TileSet tiles)
      : m_choice(choice),
        m_extents(extents_of(product, choice.swapped)),
        m_grains(grains_of(product, choice)),
        m_tiles(tiles) {}

  const Choice& choice() const { return m_choice; }
  const Split& extents() const { return m_extents; }

  /// A tile's position along each split.
  Split position_of(Count tile) const;
  TileId tile_at(const Split& position) const;
  Brick brick_at(const Split& position, Count round) const;
  /// The brick that all the tiles together compute in a round.
  Brick whole_round(Count round) const;

  Operand streamed() const;
  Operand held() const;

  /// The layout of the sums of a round's partials, with axes [groups, rows, the round's columns].
  /// It is divided among the tiles that produced the partials.
  Layout sums(Count round, std::vector<Slice>& slices) const;

 private:
  Piece partials_piece(const Split& position, Count round) const;
  /// Adds a slice to an operand's last round, and divides its storage among its users.
  void add_part(Operand& operand, const Piece& whole, std::vector<TileId> users, bool is_b) const;

  Choice m_choice;
  Split m_extents;
  Split m_grains;
  TileSet m_tiles;
};

}  // namespace tilesim::compiler::dense
