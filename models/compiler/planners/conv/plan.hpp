#pragma once

#include "models/compiler/planners/conv/search.hpp"
#include "models/compiler/planners/conv/tiling.hpp"
#include "models/compiler/planners/reduction/plan.hpp"

namespace tilesim::conv {

/// Its layouts have the user's shapes, but for the partials and their sums.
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

  /// Where an image that has no place yet should lie.
  SharedLayout image_at_rest() const;
  Count compute_sets() const { return 1 + (reduction ? reduction->compute_sets() : 0); }
};

Plan plan(const Layer& layer, const Choice& choice, const Machine& machine, TileSet tiles);

/// `halos` and `weights` are the variables of the plan's layouts.
Tensor lower(const Plan& plan, std::span<const VariableId> halos,
             std::span<const VariableId> weights, StorageId result, Builder& builder);

}  // namespace tilesim::conv
