#pragma once

#include "models/compiler/planners/conv/search.hpp"
#include "models/compiler/planners/conv/tiling.hpp"
#include "models/compiler/planners/reduction/plan.hpp"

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
  std::optional<reduction::Plan> reduction{};  ///< Absent if the partials are the sums already.
  SharedLayout result{};

  /// The layout in which to store an image that has none yet.
  SharedLayout image_at_rest() const;
  Count compute_sets() const { return 1 + (reduction ? reduction->compute_sets() : 0); }
};

Plan plan(const Layer& layer, const Choice& choice, const Machine& machine, TileSet tiles);

/// Emits the layer. `halos` and `weights` are the variables of the plan's layouts of those names.
Tensor lower(const Plan& plan, std::span<const VariableId> halos,
             std::span<const VariableId> weights, StorageId result, Builder& builder);

}  // namespace tilesim::compiler::conv
