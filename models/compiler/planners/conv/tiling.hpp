#pragma once

#include "models/compiler/builder/slices.hpp"
#include "models/compiler/planners/conv/choice.hpp"

namespace tilesim::compiler::conv {

/// Assigns each tile a brick (a block of the layer's work), and lays out the operands to match. An
/// image's layout has the axes [batch, groups, channels, rows, columns]. Tiles are numbered with
/// the output split fastest, so that tiles which need the same inputs are neighbours.
class Tiling {
 public:
  Tiling(const Layer& layer, const Choice& choice, TileSet tiles)
      : m_layer(layer),
        m_choice(choice),
        m_grains(grains_of(layer, choice.kernel)),
        m_tiles(tiles) {}

  const Layer& layer() const { return m_layer; }
  const Choice& choice() const { return m_choice; }
  TileId tile(Count number) const { return m_tiles.at(number); }

  /// The brick of tile `number`, not padded to whole grains.
  kernels::PerWindowAxis<Interval> brick_of(Count number) const;

  /// The image's layout: each brick's inputs, divided among the tiles that need them. With halos,
  /// the pieces overlap. A brick that reads only pads has no slice.
  Layout image(bool with_halos, std::vector<Slice>& slices) const;
  /// The weights' layout, with axes [groups, outputs, inputs, rows, columns].
  Layout weights(std::vector<Slice>& slices) const;

  /// The number of partials on a tile, whose channels are padded to whole grains.
  Count partials_of(Count number) const;
  /// The layout of the reduced partials, divided among the tiles that produced them.
  Layout sums(std::vector<Slice>& slices) const;

 private:
  Split position_of(Count number) const;
  Count number_at(const Split& position) const;
  kernels::PerWindowAxis<Interval> padded_brick(const Split& position) const;
  /// The tiles whose positions differ from `position` only along `axes`.
  std::vector<TileId> tiles_along(Split position, std::span<Count Split::* const> axes) const;
  Piece image_piece(const Box& box, Count channel_grain) const;
  Piece result_piece(const Split& position) const;
  Shape padded_result_shape() const;

  Layer m_layer;
  Choice m_choice;
  Split m_grains;
  TileSet m_tiles;
};

}  // namespace tilesim::compiler::conv
