#pragma once

#include "models/compiler/builder/builder.hpp"

namespace tilesim {

/// An operand's part that some tiles all need. It lies divided among the first of them.
struct Slice {
  Count elements = 0;
  std::vector<TileId> users;  ///< Ascending.
  Interval buffers;           ///< Of the operand's layout: one stretch of the slice each.
};

/// Deals a piece without gaps over the first of the tiles, as new buffers of a layout. What lies
/// past the layout's shape is padding.
Slice add_slice(Layout& layout, const Piece& whole, std::vector<TileId> tiles, Count grain,
                Count least_elements = 1);

/// The same for an operand: as in a linear layout, no tile is given less than 128 bytes.
Slice add_operand_slice(Layout& layout, const Piece& whole, std::vector<TileId> users,
                        ElementType type, Count grain);

/// Gives a tile a new buffer, for a piece of row `row` of a layout that has one more axis.
void add_partials(Layout& layout, Piece piece, Count row, TileId tile);

/// Brings whole slices to the tiles that use them, as one exchange.
class Gatherer {
 public:
  explicit Gatherer(Builder& builder) : m_builder(builder) {}

  /// `stretches` are the variables of these slices alone, and each is whole words. Returns each
  /// tile's variable for its slice. A slice that has one user is used where it lies.
  std::vector<VariableId> add(std::span<const Slice> slices, std::span<const VariableId> stretches,
                              std::string_view role);

  void emit(const std::string& phase) &&;

 private:
  void add_multicasts(std::span<const VariableId> stretches, std::vector<TileId> users,
                      std::vector<VariableId> targets);

  Builder& m_builder;
  std::int32_t m_wave = 0;
  Exchange m_exchange;
  std::vector<Copy> m_own_parts;
};

}  // namespace tilesim
