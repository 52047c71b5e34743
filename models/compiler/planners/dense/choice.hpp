#pragma once

#include <array>
#include <optional>

#include "models/compiler/ops/search_options.hpp"
#include "models/kernels/product.hpp"

namespace tilesim::compiler::dense {

/// `groups` independent products of [m, k] by [k, n].
struct Product {
  Count groups = 1;
  Count m = 1;
  Count k = 1;
  Count n = 1;
  ElementType input{};  ///< The operands' type, after any cast for the kernels.
  ElementType partials{};
  ElementType output{};
  KernelOptions options{};
  /// For a and for b, the type in which it is stored, if the tiles must cast it to `input`.
  std::array<std::optional<ElementType>, 2> cast_from{};

  Count casts() const { return (cast_from[0] ? 1 : 0) + (cast_from[1] ? 1 : 0); }
};

/// One value for each axis of a product. A tile keeps a block of one operand, the *held* one, in
/// its matrix unit, and passes the rows of the other, the *streamed* one, through it. The columns
/// are those of the held operand, and depth is the contracted axis, k.
template <class Value>
struct PerProductAxis {
  Value groups{};
  Value rows{};
  Value depth{};
  Value columns{};

  auto operator<=>(const PerProductAxis&) const = default;
};

using Split = PerProductAxis<Count>;

/// The planner's decisions: which kernel runs, and how the product is split over tiles (parallel)
/// and over rounds (serial).
struct Choice {
  bool swapped = false;  ///< Whether the rows are n and the columns m.
  kernels::ProductKernel kernel;
  Split parallel{1, 1, 1, 1};
  Count serial_depth = 1;  ///< At most one of the two serial splits is above 1.
  Count serial_columns = 1;
  Count row_grain = 1;  ///< Tiles take rows in multiples of this.

  Count rounds() const { return serial_depth * serial_columns; }
  Count tiles() const {
    return parallel.groups * parallel.rows * parallel.depth * parallel.columns;
  }
  /// The parallel splits of m, k and n.
  std::array<Count, 3> partition() const {
    return {swapped ? parallel.columns : parallel.rows, parallel.depth,
            swapped ? parallel.rows : parallel.columns};
  }
  bool operator==(const Choice&) const = default;
};

/// Whether the streamed operand is cast and gathered once, before the rounds. That is so if it
/// needs a cast and the rounds divide the columns, since they then all read the same slice.
inline bool gathers_streamed_first(const Product& product, const Choice& choice) {
  return choice.serial_columns > 1 && product.cast_from.at(choice.swapped ? 1 : 0).has_value();
}

/// The product's size along each axis, in elements.
inline Split extents_of(const Product& product, bool swapped) {
  return {product.groups, swapped ? product.n : product.m, product.k,
          swapped ? product.m : product.n};
}

/// The product's size along each axis, in the kernel's grains.
inline Split grains_of(const Product& product, const Choice& choice) {
  const Split extents = extents_of(product, choice.swapped);
  return {extents.groups, ceil_div(extents.rows, choice.row_grain),
          ceil_div(extents.depth, choice.kernel.k_grain),
          ceil_div(extents.columns, choice.kernel.column_grain)};
}

}  // namespace tilesim::compiler::dense
