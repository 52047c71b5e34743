#pragma once

#include <map>

#include "models/compiler/builder/builder.hpp"

namespace tilesim::compiler {

/// A part of an operand that several tiles all need. It is stored divided among a few of
/// them, and gathered before use.
struct Slice {
  Count elements = 0;
  std::vector<TileId> users;  ///< The tiles that need the slice, ascending.
  Interval buffers;  ///< The buffers of the operand's layout that hold the slice, in order.
  Piece whole{};     ///< The slice's piece once it is gathered.
  /// The position in `users` of the tile that has the first of those buffers. The next users have
  /// the others.
  Count first_holder = 0;
};

/// Which of a slice's users store it, when it is too small to need them all. Weights take the last,
/// since activations crowd the first.
enum class Holders : std::uint8_t { First, Last };

/// Splits a contiguous piece evenly over a few of `tiles`, adding a buffer to `layout` for
/// each. Elements outside the layout's shape are padding.
Slice add_slice(Layout& layout, const Piece& whole, std::vector<TileId> tiles, Count grain,
                Count least_elements = 1, Holders holders = Holders::First);

/// Like `add_slice`, but gives no tile less than 128 bytes, as in a linear layout.
Slice add_operand_slice(Layout& layout, const Piece& whole, std::vector<TileId> users,
                        ElementType type, Count grain, Holders holders = Holders::First);

/// The layout of an operand once its slices are gathered: a buffer for each user of each slice.
Layout gathered_layout(const Shape& shape, std::span<const Slice> slices);

/// Each tile's variable, given the variables of a `gathered_layout`.
std::vector<VariableId> by_tile(std::span<const Slice> slices, std::span<const VariableId> gathered,
                                Count tiles);

/// Whether a slice has so few users that PopLibs sends the operand to them straight from its
/// current layout.
bool are_few_users(Count users);
bool has_few_users(std::span<const Slice> slices);

/// Adds a buffer on `tile` for one piece of partials. The layout has an extra leading axis, on
/// which the piece lies at index `row`.
void add_partials(Layout& layout, Piece piece, Count row, TileId tile);

inline constexpr const char* input_cast_phase = "cast_inputs";

/// Gives each tile a whole copy of the slices that it uses: an all-gather, in one exchange.
class Gatherer {
 public:
  explicit Gatherer(Builder& builder) : m_builder(builder) {}

  /// Adds one operand's slices, and returns the variable that holds each tile's slice. `stretches`
  /// are the variables of the slices' buffers, in order, each a whole number of words.
  ///
  /// A slice with one user is not copied, unless the kernels read it as another `type`. In that
  /// case each holder casts its stretch straight into its own copy of the slice, and sends it from
  /// there.
  std::vector<VariableId> add(std::span<const Slice> slices, std::span<const VariableId> stretches,
                              std::string_view role, std::optional<ElementType> type = {});

  void emit(const std::string& phase) &&;

 private:
  void add_multicasts(std::span<const VariableId> stretches, const Slice& slice,
                      std::vector<VariableId> targets);
  Region fill_own_part(const Region& stretch, const Region& own);

  Builder& m_builder;
  std::int32_t m_wave = 0;
  Exchange m_exchange;
  std::vector<Copy> m_own_parts;
  std::map<std::int32_t, std::vector<Launch>> m_casts;  ///< By wave.
};

}  // namespace tilesim::compiler
