#pragma once

#include <optional>
#include <vector>

#include "models/kernels/reduce_function.hpp"
#include "models/tensor/shape.hpp"

namespace tilesim::compiler::reduction {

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
  kernels::ReduceFunction function = kernels::ReduceFunction::Add;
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

}  // namespace tilesim::compiler::reduction
