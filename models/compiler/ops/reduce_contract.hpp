#pragma once

#include <optional>
#include <vector>

#include "models/kernels/reduce_function.hpp"
#include "models/tensor/shape.hpp"

namespace tilesim::compiler::reduction {

/// The factor on a reduction's result: a constant, or a tensor of one float.
struct Scale {
  double constant = 1;
  std::optional<TensorType> tensor{};
  Count tensor_id = 0;  ///< A number that tells one scale tensor from another.

  bool operator==(const Scale&) const = default;
};

/// What a reduction computes, wherever its data lie. The input is seen as a matrix, whose rows are
/// the reduced axes and whose columns are the outputs.
struct Contract {
  TensorType input{};
  std::vector<Count> dims{};  ///< The reduced axes. One that is listed twice counts once.
  kernels::ReduceFunction function = kernels::ReduceFunction::Add;
  std::optional<ElementType> stated_type{};  ///< The output's type, if the user has stated it.
  std::optional<TensorType> supplied_output{};
  bool update = false;
  std::optional<Scale> scale{};
  std::optional<ElementType> in_vertex_partials{};
  /// The type of the results that pass between stages.
  std::optional<ElementType> inter_tile_partials{};

  bool reduces(Count axis) const;
  Count rows() const;
  Count columns() const { return element_count(output_shape()); }

  /// The input's shape without the reduced axes.
  Shape output_shape() const;

  /// The input's shape with the reduced axes at size 1.
  Shape kept_shape() const;

  ElementType output_type() const;
  ElementType in_vertex_type() const;
  ElementType inter_tile_type() const;

  /// Throws an InputError, which names the key at fault, for a reduction that has no meaning.
  void check() const;
};

}  // namespace tilesim::compiler::reduction
