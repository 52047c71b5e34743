#pragma once

#include "models/compiler/builder/builder.hpp"

namespace tilesim::compiler {

/// A part of an operand that several tiles all need. It is stored divided among the first few of
/// them, and gathered before use.
struct Slice {
  Count elements = 0;
  std::vector<TileId> users;  ///< Ascending.
  Interval buffers;  ///< The buffers of the operand's layout that hold the slice, in order.
};

/// Splits a contiguous piece evenly over the first few `tiles`, adding a buffer to `layout` for
/// each. Elements outside the layout's shape are padding.
Slice add_slice(Layout& layout, const Piece& whole, std::vector<TileId> tiles, Count grain,
                Count least_elements = 1);

/// Like `add_slice`, but gives no tile less than 128 bytes, as in a linear layout.
Slice add_operand_slice(Layout& layout, const Piece& whole, std::vector<TileId> users,
                        ElementType type, Count grain);

/// Adds a buffer on `tile` for one piece of partials. The layout has an extra leading axis, on
/// which the piece lies at index `row`.
void add_partials(Layout& layout, Piece piece, Count row, TileId tile);

/// Gives each tile a whole copy of the slices that it uses: an all-gather, in one exchange.
class Gatherer {
 public:
  explicit Gatherer(Builder& builder) : m_builder(builder) {}

  /// Adds one operand's slices. `stretches` are the variables of their buffers, in order, each a
  /// whole number of words. Returns, by tile, the variable that holds its slice. A slice with one
  /// user is not copied.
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

}  // namespace tilesim::compiler
