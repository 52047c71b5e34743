#pragma once

#include "models/compiler/planners/conv/search.hpp"
#include "models/compiler/planners/conv/tiling.hpp"

namespace tilesim::compiler::conv {

/// The layouts and the reduction with which a convolution or a pool runs. The layouts have the
/// user's shapes. The slices and `sums` describe one round.
struct Plan {
  Layer layer;
  Tiling tiling;  ///< The tiling of one round.
  /// The image with its halos. If an axis is expanded, this has the expanded shape.
  SharedLayout halos{};
  std::vector<Slice> image_slices{};
  SharedLayout weights{};  ///< Null for a pool.
  std::vector<Slice> weight_slices{};
  std::vector<Buffer> sums{};
  std::vector<Slice> sum_slices{};
  SharedLayout result{};

  /// The layout in which to store an image that has none yet.
  SharedLayout stored_image() const;
  /// The image's layout in which each tile has all the pixels that it reads.
  SharedLayout gathered_image() const;
  /// The layout `halos`, with the axes that an `Expansion` fills.
  Layout halos_as_windows() const;
  partial_sums::Plan summing(Count round) const;
  /// Whether the sums that rounds have accumulated are cast at the end.
  bool has_last_cast() const { return summing(0).output != layer.result_type(); }
  Count compute_sets() const;
};

/// Converts a layout of the weights as the kernels see them to one of the weights as the op is
/// given them. They differ for a transposed layer.
Layout as_given_weights(const Layer& layer, Layout weights);

Plan plan(const Layer& layer, const Choice& choice, TileSet tiles);

/// Emits the layer. The image must have the layout `halos` or `gathered_image`.
Tensor lower(const Plan& plan, const Tensor& image, std::span<const VariableId> weights,
             StorageId result, Builder& builder);

}  // namespace tilesim::compiler::conv
