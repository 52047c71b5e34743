#pragma once

#include "models/compiler/builder/slices.hpp"
#include "models/compiler/planners/dense/choice.hpp"

namespace tilesim::dense {

/// A part of a product, in elements. Depth and columns run on to a whole grain.
using Brick = PerProductAxis<Interval>;

/// Where an operand lies, in the form that the vertices want.
struct Operand {
  Layout layout;                           ///< Of [groups, rows or columns, depth].
  std::vector<std::vector<Slice>> slices;  ///< By round. One entry, if all rounds use the same.

  std::span<const Slice> slices_of(Count round) const {
    return slices[slices.size() == 1 ? 0 : round];
  }
};

/// Which tile does which part of a product in which round. Tiles are numbered with the column split
/// fastest, so that the two on a bus share their streamed slice.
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
  /// All that a round covers.
  Brick whole_round(Count round) const;

  Operand streamed() const;
  Operand held() const;

  /// A round's partials, as [depth split, groups, rows, its columns]. Buffer i is on tile i.
  Layout partials(Count round) const;
  /// Their sums, as [groups, rows, its columns]: each tile that has partials takes a share.
  Layout sums(Count round) const;

 private:
  Piece partials_piece(const Split& position, Count round) const;
  void add_part(Operand& operand, const Piece& whole, std::vector<TileId> users) const;

  Choice m_choice;
  Split m_extents;
  Split m_grains;
  TileSet m_tiles;
};

}  // namespace tilesim::dense
