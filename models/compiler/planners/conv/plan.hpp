#pragma once

#include "models/compiler/planners/conv/search.hpp"
#include "models/compiler/planners/conv/tiling.hpp"

namespace tilesim::compiler::conv {

/// The layouts and the reduction with which a convolution or a pool runs. The layouts have the
/// user's shapes, except for `partials` and `sums`.
struct Plan {
  Tiling tiling;
  SharedLayout halos{};
  std::vector<Slice> image_slices{};
  SharedLayout weights{};  ///< Null for a pool.
  std::vector<Slice> weight_slices{};
  SharedLayout partials{};
  SharedLayout sums{};
  std::vector<Slice> sum_slices{};
  partial_sums::Plan summing{};
  SharedLayout result{};

  /// The layout in which to store an image that has none yet.
  SharedLayout image_at_rest() const;
  /// The layout in which each tile has all its pixels.
  SharedLayout gathered_image() const;
  Count compute_sets() const { return 1 + summing.compute_sets(); }
};

Plan plan(const Layer& layer, const Choice& choice, TileSet tiles);

/// Emits the layer. The image lies as `halos` or as `gathered_image` says.
Tensor lower(const Plan& plan, const Tensor& image, std::span<const VariableId> weights,
             StorageId result, Builder& builder);

}  // namespace tilesim::compiler::conv
