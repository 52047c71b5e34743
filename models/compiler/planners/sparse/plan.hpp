#pragma once

#include "models/compiler/builder/slices.hpp"
#include "models/compiler/planners/reduction/plan.hpp"
#include "models/compiler/planners/sparse/buckets.hpp"

namespace tilesim::sparse {

/// A dense operand of [batch, channels], with the batch innermost in each slice.
struct Operand {
  SharedLayout layout{};
  std::vector<Slice> slices{};
};

/// Where one pass's tensors lie.
struct PassPlan {
  Pass pass{};
  const Buckets* buckets = nullptr;
  const Pattern* pattern = nullptr;
  TileSet tiles;

  Operand inputs{};       ///< Absent from the input gradient.
  Operand gradients{};    ///< Of the outputs. Absent from the forward pass.
  SharedLayout values{};  ///< Of the weights, which the weight gradient does not read.
  SharedLayout meta_info{};
  SharedLayout result{};

  // Of the two products.
  SharedLayout partials{};  ///< Buffer i is beside bucket i.
  SharedLayout sums{};
  std::optional<reduction::Plan> reduction{};

  const Geometry& geometry() const { return buckets->geometry; }
  bool reads_transposed_meta_info() const { return geometry().method(pass) == SparseMethod::GradA; }
  TileId tile_of(Count bucket) const {
    return tiles.at(geometry().tile_of(geometry().position_of(bucket), pass));
  }
  Count compute_sets() const;
};

PassPlan plan_pass(Pass pass, const Buckets& buckets, const Pattern& pattern,
                   const Machine& machine, TileSet tiles);

/// The variables of a plan's layouts.
struct PassVariables {
  std::span<const VariableId> inputs{};
  std::span<const VariableId> gradients{};
  std::span<const VariableId> values{};
  std::span<const VariableId> meta_info{};
};

/// Each returns the variables of the result.
std::vector<VariableId> lower_product(const PassPlan& plan, const PassVariables& variables,
                                      StorageId result, Builder& builder);
std::vector<VariableId> lower_weight_gradient(const PassPlan& plan, const PassVariables& variables,
                                              StorageId result, Builder& builder);

}  // namespace tilesim::sparse
