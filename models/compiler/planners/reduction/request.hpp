#pragma once

#include <optional>
#include <vector>

#include "models/compiler/builder/builder.hpp"
#include "models/kernels/reduce_function.hpp"

namespace tilesim::reduction {

/// A constant, or a tensor of one float.
struct Scale {
  double constant = 1;
  std::optional<TensorType> tensor{};
  Count tensor_id = 0;  ///< Tells one tensor from another.

  bool operator==(const Scale&) const = default;
};

/// What to reduce and how, wherever the data lie. The input is seen as rows (the reduced axes)
/// by columns (the outputs).
struct Contract {
  TensorType input{};
  std::vector<Count> dims{};  ///< Repeats count once.
  ReduceFunction function = ReduceFunction::Add;
  std::optional<ElementType> stated_type{};  ///< Of the output.
  std::optional<TensorType> supplied_output{};
  bool update = false;
  std::optional<Scale> scale{};
  std::optional<ElementType> in_vertex_partials{};
  std::optional<ElementType> inter_tile_partials{};  ///< Of the middle stages' results.

  bool reduces(Count axis) const;
  Count rows() const;
  Count columns() const { return element_count(output_shape()); }

  /// Without the reduced axes.
  Shape output_shape() const;

  /// With the reduced axes at size 1.
  Shape kept_shape() const;

  ElementType output_type() const;
  ElementType in_vertex_type() const;
  ElementType inter_tile_type() const;

  /// Throws an InputError, which names the key at fault, for a reduction that has no meaning.
  void check() const;
};

/// A contract, and where its tensors lie.
struct Request {
  Contract contract;
  SharedLayout input{};
  SharedLayout output{};  ///< If it is supplied.
  SharedLayout scale{};   ///< If it is a tensor.
};

/// Columns that one pass of a kernel takes: a vector, or two where it accumulates.
constexpr Count grain_of(ReduceFunction function, ElementType type) {
  return lanes_of(type) * (is_sum(function) ? 2 : 1);
}

/// The layout of an output that nobody has placed: linear, in vectors, and four or more to a tile.
std::vector<Interval> linear_output_parts(Count columns, ElementType type, TileSet tiles);

}  // namespace tilesim::reduction
